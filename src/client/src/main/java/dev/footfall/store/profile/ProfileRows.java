package dev.footfall.store.profile;

import dev.footfall.schema.Column;
import dev.footfall.schema.Profile;
import dev.footfall.schema.ViewSchema;
import dev.footfall.store.hbase.CellCodec;
import dev.footfall.store.hbase.CellName;
import dev.footfall.store.hbase.KeyRange;
import dev.footfall.store.hbase.RowWrite;
import dev.footfall.store.meta.ColumnOwnership;
import dev.footfall.store.meta.Readiness;
import dev.footfall.store.meta.StoredCatalog;
import dev.footfall.store.profile.ProfileLookup.Found;
import dev.footfall.value.ValueType;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * One view's profiles as rows: a cell for each feature, then one for each owner's instant.
 *
 * <p>NULL and an empty string are both an empty cell. The empty string also has a mark: a cell of
 * its own with the same stamp. Any later write has a higher stamp, so no mark needs deleting.
 */
public final class ProfileRows {
  public static final String FAMILY = "cf";

  /** With a feature's qualifier after it, the qualifier of its mark. */
  public static final String EMPTY_MARK = "meta:empty:";

  private static final byte[] FAMILY_BYTES = Bytes.toBytes(FAMILY);
  private static final byte[] MARKED = Bytes.toBytes(true);

  private static final long FARTHEST = Instant.parse("+10001-01-01T00:00:00Z").toEpochMilli();

  private final ViewSchema view;
  private final List<CellName> names = new ArrayList<>();
  private final boolean tolerant;

  /** Whether the table has more features than {@code view}. */
  private final boolean hasOtherFeatures;

  /** The place of the first instant among the names. */
  private final int asOf;

  /** The place after the last instant. The marks follow. */
  private final int instantsEnd;

  /** For each feature that is a string, the place of its mark; otherwise -1. */
  private final int[] marks;

  private final BitSet readsKey = new BitSet();

  // For each feature: its instant's place, the stamp up to which its cells have an earlier
  // meaning, and its value over no events.
  private final int[] instants;
  private final long[] floors;
  private final @Nullable Object[] empty;

  /** For each name, its place in a row that has just the features and instants. */
  private final int[] ranks;

  /**
   * The view may have the features of one of the claims, or of several. One that is filling has no
   * default.
   */
  public ProfileRows(
      ViewSchema view,
      List<ColumnOwnership> claims,
      Map<String, Readiness> readiness,
      boolean tolerant) {
    this.view = view;
    this.tolerant = tolerant;
    hasOtherFeatures =
        claims.stream().mapToInt(claim -> claim.meanings().size()).sum() > view.features().size();
    view.features().forEach(feature -> names.add(new CellName(FAMILY, feature.name())));
    asOf = names.size();
    instants = new int[asOf];
    floors = new long[asOf];
    empty = new Object[asOf];
    Arrays.fill(instants, asOf);
    claims.stream()
        .filter(claim -> view.features().stream().map(Column::name).anyMatch(claim::owns))
        .sorted(Comparator.comparing(ColumnOwnership::ownInstant))
        .forEach(this::add);
    for (int i = 0; i < asOf; i++) {
      Readiness ready = readiness.get(view.features().get(i).name());
      empty[i] = ready != null && ready.filling() ? null : empty[i];
    }
    if (names.size() == asOf) {
      names.add(new CellName(FAMILY, ViewSchema.AS_OF));
    }
    List<CellName> sorted =
        names.stream()
            .sorted(Comparator.comparing(name -> name.qualifier, Bytes.BYTES_COMPARATOR))
            .toList();
    ranks = names.stream().mapToInt(sorted::indexOf).toArray();
    instantsEnd = names.size();
    marks = view.features().stream().mapToInt(this::addMark).toArray();
  }

  /** Creates the decoder for a view, with the ownership that the meta table records. */
  public static ProfileRows load(StoredCatalog catalog, ViewSchema view, boolean tolerant) {
    List<ColumnOwnership> claims = catalog.claims().on(view.name());
    // Readiness affects only defaults, and an existing row has defaults only if the view is shared.
    Map<String, Readiness> readiness =
        claims.size() > 1 ? catalog.readiness(view.name()) : Map.of();
    return new ProfileRows(view, claims, readiness, tolerant);
  }

  public RowWrite encode(Profile profile) {
    RowWrite write = new RowWrite(ProfileKeys.row(profile.key()), names);
    BitSet changed = profile.changed();
    for (int i = 0; i < asOf; i++) {
      if (changed == null || changed.get(i)) {
        write.set(i, CellCodec.encode(view.features().get(i).type(), profile.values()[i]));
        if (marks[i] >= 0 && "".equals(profile.values()[i])) {
          write.set(marks[i], MARKED);
        } else if (marks[i] >= 0) {
          write.withdraw(marks[i]);
        }
      }
    }
    return write.after(profile.eventAt()).set(asOf, Bytes.toBytes(profile.asOf()));
  }

  /**
   * A write of the row's cells as they are, if any has a stamp below {@code due}. It leaves out
   * those that are as new as {@code stamp}, and those of an earlier meaning.
   */
  public Optional<RowWrite> renewal(Result row, long due, long stamp) {
    RowWrite write = new RowWrite(row.getRow(), names);
    boolean isDue = false;
    for (int place = 0; place < instantsEnd; place++) {
      Cell cell = cell(row, place);
      if (cell != null && cell.getTimestamp() < stamp) {
        isDue |= cell.getTimestamp() < due;
        write.set(place, CellUtil.cloneValue(cell));
        if (isEmptyString(row, place, cell)) {
          write.set(marks[place], MARKED);
        }
      }
    }
    return isDue ? Optional.of(write) : Optional.empty();
  }

  /** Deletes the features and their instant, up to a stamp. */
  public RowWrite delete(List<String> key, long upTo) {
    return new RowWrite(ProfileKeys.row(key), names).deleting(names, upTo);
  }

  /**
   * Empty for a row that holds only other writers' cells. A missing cell reads as NULL, and the
   * features of an owner that has never written the row have their values over no events.
   */
  public Optional<Profile> decode(Result row) {
    if (tolerant) {
      return names.stream().anyMatch(name -> name.in(row) != null)
          ? Optional.of(find(row).profile())
          : Optional.empty();
    }
    return isWritten(row) ? Optional.of(find(row).requireReadable().profile()) : Optional.empty();
  }

  /** Whether any owner has written the row. If not, its key need not be one of ours. */
  boolean isWritten(Result row) {
    for (int place = asOf; place < instantsEnd; place++) {
      Cell cell = cell(row, place);
      if (cell != null && cell.getValueLength() > 0) {
        return true;
      }
    }
    return false;
  }

  Found find(Result row) {
    return find(row, ProfileKeys.parse(row.getRow(), view.keys().size()));
  }

  /** As {@link #decode}, for any row, and a damaged cell fails nothing. This is the read path. */
  Found find(Result row, List<String> key) {
    @Nullable Object[] stated = new Object[instantsEnd - asOf];
    Object first = null;
    for (int i = stated.length - 1; i >= 0; i--) {
      stated[i] = read(row, asOf + i, ValueType.BIGINT);
      first = stated[i] == null ? first : stated[i];
    }
    @Nullable Object[] values = new Object[asOf];
    long[] ownersInstants = new long[asOf];
    BitSet known = new BitSet(asOf);
    Map<String, String> unreadable = new LinkedHashMap<>();
    Set<String> notComputed = new HashSet<>();
    for (int i = 0; i < asOf; i++) {
      Column feature = view.features().get(i);
      Object instant = stated[instants[i] - asOf];
      ownersInstants[i] = instant(instant);
      known.set(i, instant != null || tolerant);
      values[i] = known.get(i) ? read(row, i, feature.type()) : empty[i];
      if (!known.get(i) && readsKey.get(i)) {
        notComputed.add(feature.name());
      } else if (!tolerant && values[i] instanceof ProfileLookup.DamagedCell) {
        unreadable.put(feature.name(), damage(row, i, feature.type()));
        values[i] = null;
      } else if (!tolerant && instant instanceof ProfileLookup.DamagedCell) {
        unreadable.put(feature.name(), damage(row, instants[i], ValueType.BIGINT));
        values[i] = null;
      }
    }
    return new Found(
        new Profile(key, instant(first), values, null),
        known,
        ownersInstants,
        unreadable,
        notComputed);
  }

  public List<CellName> names() {
    return names;
  }

  boolean isCompleteKey(List<String> columns) {
    return columns.size() == view.keys().size();
  }

  /** Builds the request for one key. If the row has other features too, they are not fetched. */
  Get get(List<String> key) {
    Get get = new Get(ProfileKeys.row(key));
    if (!hasOtherFeatures) {
      return get.addFamily(FAMILY_BYTES);
    }
    names.forEach(name -> get.addColumn(name.family, name.qualifier));
    return get;
  }

  Scan scan(KeyRange range) {
    return range.scan().addFamily(FAMILY_BYTES);
  }

  private void add(ColumnOwnership claim) {
    for (int i = 0; i < asOf; i++) {
      Column feature = view.features().get(i);
      ColumnOwnership.Meaning meaning = claim.meanings().get(feature.name());
      if (meaning != null) {
        instants[i] = names.size();
        floors[i] = meaning.above();
        empty[i] = overNoEvents(feature.type(), meaning.empty());
        readsKey.set(i, Boolean.TRUE.equals(meaning.readsKey()));
      }
    }
    names.add(new CellName(FAMILY, claim.instant()));
  }

  private int addMark(Column feature) {
    if (feature.type().kind() != ValueType.Kind.STRING) {
      return -1;
    }
    names.add(new CellName(FAMILY, EMPTY_MARK + feature.name()));
    return names.size() - 1;
  }

  /** A claim has no cell for NULL, so an empty one is an empty string. */
  private static @Nullable Object overNoEvents(ValueType type, @Nullable String hex) {
    if (hex == null) {
      return null;
    }
    return hex.isEmpty() ? "" : CellCodec.decode(type, HexFormat.of().parseHex(hex));
  }

  private long instant(@Nullable Object stated) {
    return stated instanceof Long at && (!tolerant || (-FARTHEST < at && at < FARTHEST))
        ? at
        : ProfileLookup.NO_INSTANT;
  }

  /** A feature's or an instant's cell, unless it holds an earlier meaning. */
  private @Nullable Cell cell(Result row, int place) {
    Cell cell = names.get(place).cellIn(row, ranks[place]);
    return cell == null || (place < asOf && cell.getTimestamp() <= floors[place]) ? null : cell;
  }

  private boolean isEmptyString(Result row, int place, Cell cell) {
    if (cell.getValueLength() > 0 || place >= asOf || marks[place] < 0) {
      return false;
    }
    Cell mark = names.get(marks[place]).cellIn(row, 0);
    return mark != null && mark.getTimestamp() == cell.getTimestamp();
  }

  private @Nullable Object read(Result row, int place, ValueType type) {
    Cell cell = cell(row, place);
    if (cell == null) {
      return null;
    }
    byte[] bytes = CellUtil.cloneValue(cell);
    try {
      return isEmptyString(row, place, cell) ? "" : CellCodec.decode(type, bytes);
    } catch (IllegalArgumentException notOfType) {
      return new ProfileLookup.DamagedCell(Bytes.toStringBinary(bytes));
    }
  }

  private String damage(Result row, int place, ValueType type) {
    return String.format(
        "Cell %s of row %s in %s is not a %s. Something else wrote it. Mend it with"
            + " `footfall verify --all --repair`, or if it is imported, import it again.",
        names.get(place), Bytes.toStringBinary(row.getRow()), view.name(), type);
  }
}
