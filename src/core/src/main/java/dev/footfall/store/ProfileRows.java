package dev.footfall.store;

import dev.footfall.feature.Column;
import dev.footfall.feature.ViewSchema;
import dev.footfall.value.ValueType;
import dev.footfall.window.Profile;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;

/** One view's profiles as rows: a cell for each feature, then one for each owner's instant. */
final class ProfileRows {
  static final String FAMILY = "cf";

  private static final long FARTHEST = Instant.parse("+10001-01-01T00:00:00Z").toEpochMilli();

  private final ViewSchema view;
  private final List<CellName> names = new ArrayList<>();
  private final boolean tolerant;

  /** The place of the first instant among the names. */
  private final int asOf;

  // For each feature: its instant's place, the stamp up to which its cells have an earlier
  // meaning, and its value over no events.
  private final int[] instants;
  private final long[] floors;
  private final @Nullable Object[] empty;

  /** For each name, its place in a row that has just these cells. */
  private final int[] ranks;

  /**
   * The view may have the features of one of the claims, or of several. One that is filling has no
   * default.
   */
  ProfileRows(
      ViewSchema view, List<Claim> claims, Map<String, Readiness> readiness, boolean tolerant) {
    this.view = view;
    this.tolerant = tolerant;
    view.features().forEach(feature -> names.add(new CellName(FAMILY, feature.name())));
    asOf = names.size();
    instants = new int[asOf];
    floors = new long[asOf];
    empty = new Object[asOf];
    Arrays.fill(instants, asOf);
    claims.stream()
        .filter(claim -> view.features().stream().map(Column::name).anyMatch(claim::owns))
        .sorted(Comparator.comparing(Claim::ownInstant))
        .forEach(this::add);
    for (int i = 0; i < asOf; i++) {
      Readiness ready = readiness.get(view.features().get(i).name());
      empty[i] = ready != null && ready.filling() ? null : empty[i];
    }
    if (names.size() == asOf) {
      names.add(new CellName(FAMILY, ProfileJson.AS_OF));
    }
    List<CellName> sorted =
        names.stream()
            .sorted(Comparator.comparing(name -> name.qualifier, Bytes.BYTES_COMPARATOR))
            .toList();
    ranks = names.stream().mapToInt(sorted::indexOf).toArray();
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

  /** Deletes the features and their instant, up to a stamp. */
  RowWrite delete(List<String> key, long upTo) {
    return new RowWrite(ProfileKeys.row(key), names).deleting(names, upTo);
  }

  /**
   * Empty for a row that holds only other writers' cells. A missing cell reads as NULL, and the
   * features of an owner that has never written the row have their values over no events.
   */
  Optional<Profile> decode(Result row) {
    if (row.isEmpty()) {
      return Optional.empty();
    }
    Profile profile = find(row).profile();
    boolean ours =
        tolerant
            ? names.stream().anyMatch(name -> name.in(row) != null)
            : profile.asOf() != ProfileReader.NO_INSTANT;
    return ours ? Optional.of(profile) : Optional.empty();
  }

  ProfileLookup.Found find(Result row) {
    return find(row, ProfileKeys.parse(row.getRow(), view.keys().size()));
  }

  /** As {@link #decode}, for any row. This is the read path. */
  ProfileLookup.Found find(Result row, List<String> key) {
    Object stated = null;
    BitSet written = new BitSet();
    for (int place = names.size() - 1; place >= asOf; place--) {
      Object instant = read(row, place, ValueType.BIGINT, Long.MIN_VALUE);
      written.set(place, instant != null || tolerant);
      stated = instant == null ? stated : instant;
    }
    long instant =
        stated instanceof Long at && (!tolerant || (-FARTHEST < at && at < FARTHEST))
            ? at
            : ProfileReader.NO_INSTANT;
    @Nullable Object[] values = new Object[asOf];
    BitSet known = new BitSet(asOf);
    for (int i = 0; i < asOf; i++) {
      known.set(i, written.get(instants[i]));
      values[i] = known.get(i) ? read(row, i, view.features().get(i).type(), floors[i]) : empty[i];
    }
    return new ProfileLookup.Found(new Profile(key, instant, values, null), known);
  }

  List<CellName> names() {
    return names;
  }

  private void add(Claim claim) {
    for (int i = 0; i < asOf; i++) {
      Column feature = view.features().get(i);
      Claim.Meaning meaning = claim.meanings().get(feature.name());
      if (meaning != null) {
        instants[i] = names.size();
        floors[i] = meaning.above();
        empty[i] =
            CellCodec.decode(
                feature.type(),
                HexFormat.of().parseHex(Objects.requireNonNullElse(meaning.empty(), "")));
      }
    }
    names.add(new CellName(FAMILY, claim.instant()));
  }

  private @Nullable Object read(Result row, int place, ValueType type, long floor) {
    Cell cell = names.get(place).cellIn(row, ranks[place]);
    if (cell == null || cell.getTimestamp() <= floor) {
      return null;
    }
    byte[] bytes = CellUtil.cloneValue(cell);
    try {
      return CellCodec.decode(type, bytes);
    } catch (IllegalArgumentException e) {
      if (tolerant) {
        return new ProfileReader.Garbled(Bytes.toStringBinary(bytes));
      }
      throw new UnreadableDataException(
          String.format(
              "Cell %s of row %s in %s is not a %s. Something else wrote it. Mend it with"
                  + " `footfall verify --all --repair`.",
              names.get(place), Bytes.toStringBinary(row.getRow()), view.name(), type),
          e);
    }
  }
}
