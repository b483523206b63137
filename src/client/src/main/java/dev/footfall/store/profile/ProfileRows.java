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
 * Converts between the profiles of one view and HBase rows. A row has a cell for each feature, and
 * a cell for the as-of time of each owner (a pipeline or an import).
 *
 * <p>NULL and the empty string are both stored as an empty cell. An empty string also gets a marker
 * cell with the same cell timestamp. Any later write has a higher timestamp, which invalidates the
 * marker, so markers never need to be deleted.
 */
public final class ProfileRows {
  public static final String FAMILY = "cf";

  /**
   * The qualifier of a feature's empty-string marker is this prefix and the feature's qualifier.
   */
  public static final String EMPTY_MARK = "meta:empty:";

  private static final byte[] FAMILY_BYTES = Bytes.toBytes(FAMILY);
  private static final byte[] MARKED = Bytes.toBytes(true);

  private static final long MAX_AS_OF = Instant.parse("+10001-01-01T00:00:00Z").toEpochMilli();

  private final ViewSchema view;

  /** The features' cells, then the as-of times' cells, then the empty-string markers. */
  private final List<CellName> names = new ArrayList<>();

  private final boolean tolerant;

  /** Whether the table has more features than {@code view}. */
  private final boolean hasOtherFeatures;

  /** The number of features, which is also the index in {@code names} of the first as-of time. */
  private final int featureCount;

  /** The index in {@code names} after the last as-of time. */
  private final int asOfEnd;

  /** For each string feature, the index of its marker in {@code names}; -1 for other features. */
  private final int[] marks;

  private final BitSet readsKey = new BitSet();
  private final BitSet everyFeature = new BitSet();
  private final List<ColumnOwnership> owners = new ArrayList<>();

  // For each feature: the index of its owner's as-of time, the cell timestamp up to which its
  // cells belong to an earlier definition, and its value over no events.
  private final int[] asOfIndexes;
  private final long[] floors;
  private final @Nullable Object[] defaults;

  /** For each name, the cell's index in a result that has just the features and as-of times. */
  private final int[] ranks;

  /**
   * Creates the codec for the features of {@code view}, which can belong to one owner or to
   * several.
   *
   * @param readiness by qualifier. A feature that is still filling has no default.
   * @param tolerant whether a damaged cell is decoded as a {@link ProfileLookup.DamagedCell}
   *     instead of being reported as unreadable
   */
  public ProfileRows(
      ViewSchema view,
      List<ColumnOwnership> owners,
      Map<String, Readiness> readiness,
      boolean tolerant) {
    this.view = view;
    this.tolerant = tolerant;
    hasOtherFeatures =
        owners.stream().mapToInt(owner -> owner.meanings().size()).sum() > view.features().size();
    view.features().forEach(feature -> names.add(new CellName(FAMILY, feature.name())));
    featureCount = names.size();
    everyFeature.set(0, featureCount);
    asOfIndexes = new int[featureCount];
    floors = new long[featureCount];
    defaults = new Object[featureCount];
    Arrays.fill(asOfIndexes, featureCount);
    owners.stream()
        .filter(owner -> view.features().stream().map(Column::name).anyMatch(owner::owns))
        .sorted(Comparator.comparing(ColumnOwnership::ownInstant))
        .forEach(this::add);
    for (int i = 0; i < featureCount; i++) {
      Readiness ready = readiness.get(view.features().get(i).name());
      defaults[i] = ready != null && ready.filling() ? null : defaults[i];
    }
    if (names.size() == featureCount) {
      names.add(new CellName(FAMILY, ViewSchema.AS_OF));
    }
    List<CellName> sorted =
        names.stream()
            .sorted(Comparator.comparing(name -> name.qualifier, Bytes.BYTES_COMPARATOR))
            .toList();
    ranks = names.stream().mapToInt(sorted::indexOf).toArray();
    asOfEnd = names.size();
    marks = view.features().stream().mapToInt(this::addMark).toArray();
  }

  /** Creates the decoder for a view, with the ownership that the meta table records. */
  public static ProfileRows load(StoredCatalog catalog, ViewSchema view, boolean tolerant) {
    List<ColumnOwnership> owners = catalog.ownership().on(view.name());
    // Readiness affects only defaults, and an existing row has defaults only if the view is shared.
    Map<String, Readiness> readiness =
        owners.size() > 1 ? catalog.readiness(view.name()) : Map.of();
    return new ProfileRows(view, owners, readiness, tolerant);
  }

  public RowWrite encode(Profile profile) {
    RowWrite write = new RowWrite(ProfileKeys.row(profile.key()), names);
    if (profile.excluded()) {
      return write.after(profile.eventAt()).removing();
    }
    BitSet changed = profile.changed();
    for (int i = 0; i < featureCount; i++) {
      if (changed == null || changed.get(i)) {
        write.set(i, CellCodec.encode(view.features().get(i).type(), profile.values()[i]));
        if (marks[i] >= 0 && "".equals(profile.values()[i])) {
          write.set(marks[i], MARKED);
        } else if (marks[i] >= 0) {
          write.unset(marks[i]);
        }
      }
    }
    return write.after(profile.eventAt()).set(featureCount, Bytes.toBytes(profile.asOf()));
  }

  /**
   * Returns a write that stores the row's cells again so that they do not expire, if any cell's
   * timestamp is below {@code due}. The write omits cells at or above {@code timestamp}, and cells
   * of an earlier definition.
   */
  public Optional<RowWrite> renewal(Result row, long due, long timestamp) {
    RowWrite write = new RowWrite(row.getRow(), names);
    boolean isDue = false;
    for (int index = 0; index < asOfEnd; index++) {
      Cell cell = cell(row, index);
      if (cell != null && cell.getTimestamp() < timestamp) {
        isDue |= cell.getTimestamp() < due;
        write.set(index, CellUtil.cloneValue(cell));
        if (isEmptyString(row, index, cell)) {
          write.set(marks[index], MARKED);
        }
      }
    }
    return isDue ? Optional.of(write) : Optional.empty();
  }

  /** Returns a write that deletes the features and their as-of time, up to a cell timestamp. */
  public RowWrite delete(List<String> key, long upTo) {
    return new RowWrite(ProfileKeys.row(key), names).deleting(names, upTo);
  }

  /**
   * Decodes a row, or returns empty if the row has only other writers' cells. A missing cell reads
   * as NULL. If an owner has never written the row, its features have their values over no events.
   */
  public Optional<Profile> decode(Result row) {
    if (tolerant) {
      return names.stream().anyMatch(name -> name.in(row) != null)
          ? Optional.of(find(row).profile())
          : Optional.empty();
    }
    return isWritten(row) ? Optional.of(find(row).requireReadable().profile()) : Optional.empty();
  }

  /** Whether any owner has written the row. If none has, the row key may not be in our format. */
  boolean isWritten(Result row) {
    for (int index = featureCount; index < asOfEnd; index++) {
      Cell cell = cell(row, index);
      if (cell != null && cell.getValueLength() > 0) {
        return true;
      }
    }
    return false;
  }

  Found find(Result row) {
    return find(row, ProfileKeys.parse(row.getRow(), view.keys().size()));
  }

  /**
   * Like {@link #decode}, but accepts any row and lists damaged cells instead of throwing. This is
   * on the read path.
   */
  Found find(Result row, List<String> key) {
    @Nullable Object[] storedAsOf = new Object[asOfEnd - featureCount];
    Object first = null;
    for (int i = storedAsOf.length - 1; i >= 0; i--) {
      storedAsOf[i] = read(row, featureCount + i, ValueType.BIGINT);
      first = storedAsOf[i] == null ? first : storedAsOf[i];
    }
    @Nullable Object[] values = new Object[featureCount];
    long[] asOfTimes = new long[featureCount];
    BitSet known = new BitSet(featureCount);
    Map<String, String> unreadable = new LinkedHashMap<>();
    Set<String> notComputed = new HashSet<>();
    for (int i = 0; i < featureCount; i++) {
      Column feature = view.features().get(i);
      Object asOfTime = storedAsOf[asOfIndexes[i] - featureCount];
      asOfTimes[i] = toAsOf(asOfTime);
      known.set(i, asOfTime != null || tolerant);
      values[i] = known.get(i) ? read(row, i, feature.type()) : defaults[i];
      if (!known.get(i) && readsKey.get(i)) {
        notComputed.add(feature.name());
      } else if (!tolerant && values[i] instanceof ProfileLookup.DamagedCell) {
        unreadable.put(feature.name(), damage(row, i, feature.type()));
        values[i] = null;
      } else if (!tolerant && asOfTime instanceof ProfileLookup.DamagedCell) {
        unreadable.put(feature.name(), damage(row, asOfIndexes[i], ValueType.BIGINT));
        values[i] = null;
      }
    }
    return new Found(
        new Profile(key, toAsOf(first), values, null), known, asOfTimes, unreadable, notComputed);
  }

  /**
   * Builds what {@link #find} returns for a row with no damage. This is on the read path.
   *
   * @param values the features of the owners that have written the row. The rest is filled in.
   * @param written for each of the {@link #owners}, its as-of time or {@link
   *     ProfileLookup#NO_AS_OF}
   */
  public Found assemble(List<String> key, @Nullable Object[] values, long[] written) {
    long first = ProfileLookup.NO_AS_OF;
    boolean byAll = true;
    for (long asOf : written) {
      first = first == ProfileLookup.NO_AS_OF ? asOf : first;
      byAll &= asOf != ProfileLookup.NO_AS_OF;
    }
    long[] asOfTimes = new long[featureCount];
    for (int i = 0; i < featureCount; i++) {
      asOfTimes[i] = written[asOfIndexes[i] - featureCount];
    }
    BitSet known = byAll ? everyFeature : new BitSet(featureCount);
    Set<String> notComputed = byAll || readsKey.isEmpty() ? Set.of() : new HashSet<>();
    for (int i = 0; !byAll && i < featureCount; i++) {
      if (asOfTimes[i] != ProfileLookup.NO_AS_OF) {
        known.set(i);
      } else {
        values[i] = defaults[i];
        if (readsKey.get(i)) {
          notComputed.add(view.features().get(i).name());
        }
      }
    }
    return new Found(
        new Profile(key, first, values, null), known, asOfTimes, Map.of(), notComputed);
  }

  /** Returns the values of a key that has no row. */
  public Found absent(List<String> key) {
    return find(Result.EMPTY_RESULT, key);
  }

  public ViewSchema view() {
    return view;
  }

  /** The owners of the features. The first that has written a row gives it its as-of time. */
  public List<ColumnOwnership> owners() {
    return owners;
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

  private void add(ColumnOwnership owner) {
    owners.add(owner);
    for (int i = 0; i < featureCount; i++) {
      Column feature = view.features().get(i);
      ColumnOwnership.Meaning meaning = owner.meanings().get(feature.name());
      if (meaning != null) {
        asOfIndexes[i] = names.size();
        floors[i] = meaning.above();
        defaults[i] = defaultValue(feature.type(), meaning.empty());
        readsKey.set(i, Boolean.TRUE.equals(meaning.readsKey()));
      }
    }
    names.add(new CellName(FAMILY, owner.asOfQualifier()));
  }

  private int addMark(Column feature) {
    if (feature.type().kind() != ValueType.Kind.STRING) {
      return -1;
    }
    names.add(new CellName(FAMILY, EMPTY_MARK + feature.name()));
    return names.size() - 1;
  }

  /** Decodes a stored default. A NULL default is not stored, so no bytes mean an empty string. */
  private static @Nullable Object defaultValue(ValueType type, @Nullable String hex) {
    if (hex == null) {
      return null;
    }
    return hex.isEmpty() ? "" : CellCodec.decode(type, HexFormat.of().parseHex(hex));
  }

  private long toAsOf(@Nullable Object storedAsOf) {
    return storedAsOf instanceof Long at && (!tolerant || (-MAX_AS_OF < at && at < MAX_AS_OF))
        ? at
        : ProfileLookup.NO_AS_OF;
  }

  /**
   * Returns the cell of a feature or an as-of time, or null if it is absent or belongs to an
   * earlier definition.
   */
  private @Nullable Cell cell(Result row, int index) {
    Cell cell = names.get(index).cellIn(row, ranks[index]);
    return cell == null || (index < featureCount && cell.getTimestamp() <= floors[index])
        ? null
        : cell;
  }

  private boolean isEmptyString(Result row, int index, Cell cell) {
    if (cell.getValueLength() > 0 || index >= featureCount || marks[index] < 0) {
      return false;
    }
    Cell mark = names.get(marks[index]).cellIn(row, 0);
    return mark != null && mark.getTimestamp() == cell.getTimestamp();
  }

  private @Nullable Object read(Result row, int index, ValueType type) {
    Cell cell = cell(row, index);
    if (cell == null) {
      return null;
    }
    byte[] bytes = CellUtil.cloneValue(cell);
    try {
      return isEmptyString(row, index, cell) ? "" : CellCodec.decode(type, bytes);
    } catch (IllegalArgumentException notOfType) {
      return new ProfileLookup.DamagedCell(Bytes.toStringBinary(bytes));
    }
  }

  private String damage(Result row, int index, ValueType type) {
    return String.format(
        "Cell %s of row %s in %s is not a %s. Something else wrote it. Repair it with"
            + " `footfall verify --all --repair`, or if it is imported, import it again.",
        names.get(index), Bytes.toStringBinary(row.getRow()), view.name(), type);
  }
}
