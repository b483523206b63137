package dev.footfall.store;

import dev.footfall.FootfallException;
import dev.footfall.feature.ViewSchema;
import dev.footfall.value.ValueType;
import dev.footfall.window.Profile;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;

/** One view's profiles as rows: a cell for each feature, then {@code meta:as_of}. */
final class ProfileRows {
  static final String FAMILY = "cf";
  private static final long FARTHEST = Instant.parse("+10001-01-01T00:00:00Z").toEpochMilli();

  private final ViewSchema view;
  private final List<CellName> names = new ArrayList<>();
  private final long[] floors;
  private final boolean tolerant;
  private final int asOf;

  /** Takes, by qualifier, the stamp up to which cells have an earlier meaning and read as NULL. */
  ProfileRows(ViewSchema view, Map<String, Long> floors, boolean tolerant) {
    this.view = view;
    this.tolerant = tolerant;
    this.floors =
        view.features().stream()
            .mapToLong(feature -> floors.getOrDefault(feature.name(), 0L))
            .toArray();
    view.features().forEach(feature -> names.add(new CellName(FAMILY, feature.name())));
    asOf = names.size();
    names.add(new CellName(FAMILY, ProfileJson.AS_OF));
  }

  RowWrite encode(Profile profile) {
    RowWrite write = new RowWrite(ProfileKeys.row(profile.key()), names);
    BitSet changed = profile.changed();
    for (int i = 0; i < asOf; i++) {
      if (changed == null || changed.get(i)) {
        write.set(i, CellCodec.encode(view.features().get(i).type(), profile.values()[i]));
      }
    }
    return write.after(profile.eventAt()).set(asOf, Bytes.toBytes(profile.asOf()));
  }

  /** Deletes the features up to a stamp, and the instant too unless others write the row. */
  RowWrite delete(List<String> key, long upTo, boolean shared) {
    return new RowWrite(ProfileKeys.row(key), names)
        .deleting(shared ? names.subList(0, asOf) : names, upTo);
  }

  /** Empty for a row that holds only other writers' cells. A missing cell reads as NULL. */
  Optional<Profile> decode(Result row) {
    Object stated = read(row, asOf, ValueType.BIGINT);
    if (stated == null && !(tolerant && names.stream().anyMatch(name -> name.in(row) != null))) {
      return Optional.empty();
    }
    long instant =
        stated instanceof Long at && (!tolerant || (-FARTHEST < at && at < FARTHEST))
            ? at
            : ProfileReader.NO_INSTANT;
    @Nullable Object[] values = new Object[asOf];
    for (int i = 0; i < asOf; i++) {
      values[i] =
          names.get(i).stampIn(row) > floors[i]
              ? read(row, i, view.features().get(i).type())
              : null;
    }
    List<String> key = ProfileKeys.parse(row.getRow(), view.keys().size());
    return Optional.of(new Profile(key, instant, values, null));
  }

  private @Nullable Object read(Result row, int cell, ValueType type) {
    byte[] bytes = names.get(cell).in(row);
    try {
      return bytes == null ? null : CellCodec.decode(type, bytes);
    } catch (IllegalArgumentException e) {
      if (tolerant) {
        return new ProfileReader.Garbled(Bytes.toStringBinary(bytes));
      }
      throw new FootfallException(
          String.format(
              "Cell %s of row %s in %s is not a %s. Something else wrote it. Mend it with"
                  + " `footfall verify --all --repair`.",
              names.get(cell), Bytes.toStringBinary(row.getRow()), view.name(), type),
          e);
    }
  }
}
