package dev.footfall.store.profile;

import dev.footfall.schema.Profile;
import dev.footfall.schema.ViewSchema;
import dev.footfall.store.hbase.HBaseCalls;
import dev.footfall.store.hbase.KeyRange;
import dev.footfall.store.hbase.TableReader;
import dev.footfall.store.hbase.UnreadableDataException;
import dev.footfall.store.meta.ColumnOwnership;
import dev.footfall.store.meta.Readiness;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.hbase.client.AsyncTable;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * Reads the rows of one view, by key or by range. Keys are given as text, and streams must be
 * closed. It is safe for use by many threads.
 */
public final class ProfileLookup {
  /** The as-of time that a tolerant lookup gives for a row that has lost its own. */
  public static final long NO_INSTANT = Long.MIN_VALUE;

  /** What a tolerant lookup gives for a cell that is not of its feature's type. */
  public record DamagedCell(String bytes) {}

  private static final byte[] FAMILY = Bytes.toBytes(ProfileRows.FAMILY);

  /**
   * What a read found for one key, whether or not it has a row. A value that is missing for a
   * reason is null here, and its qualifier is listed under that reason.
   *
   * @param known the features whose owners have written the row; the others have their values over
   *     no events
   * @param instants for each feature, its owner's instant in the row, or {@link
   *     ProfileLookup#NO_INSTANT}
   * @param unreadable by qualifier, what is wrong with each damaged cell
   * @param notComputed the features that read the key, where their owner has written no row
   */
  @SuppressWarnings("ArrayRecordComponent")
  public record Found(
      Profile profile,
      BitSet known,
      long[] instants,
      Map<String, String> unreadable,
      Set<String> notComputed) {
    public boolean hasRow() {
      return !known.isEmpty();
    }

    /** By qualifier, the status of each value that is null although its query may not give NULL. */
    public Map<String, String> missing() {
      Map<String, String> statuses = new TreeMap<>();
      notComputed.forEach(qualifier -> statuses.put(qualifier, "not_computed"));
      unreadable.keySet().forEach(qualifier -> statuses.put(qualifier, "unreadable"));
      return statuses;
    }

    /** Throws if the feature's cell is damaged. */
    public void requireReadable(String qualifier) {
      String damage = unreadable.get(qualifier);
      if (damage != null) {
        throw new UnreadableDataException(damage);
      }
    }

    /** Throws if any cell is damaged. */
    public Found requireReadable() {
      unreadable.keySet().forEach(this::requireReadable);
      return this;
    }

    /** With only the features at these places, and the reasons of only these qualifiers. */
    public Found narrowed(int[] places, Set<String> qualifiers) {
      @Nullable Object[] values = new Object[places.length];
      long[] theirInstants = new long[places.length];
      BitSet kept = new BitSet();
      for (int i = 0; i < places.length; i++) {
        values[i] = profile.values()[places[i]];
        theirInstants[i] = instants[places[i]];
        kept.set(i, known.get(places[i]));
      }
      Map<String, String> damaged = new TreeMap<>(unreadable);
      damaged.keySet().retainAll(qualifiers);
      return new Found(
          new Profile(profile.key(), profile.asOf(), values, null),
          kept,
          theirInstants,
          damaged,
          notComputed.stream().filter(qualifiers::contains).collect(Collectors.toSet()));
    }
  }

  private final AsyncTable<?> table;
  private final ProfileRows rows;
  private final TableReader blocking;
  private final int keyColumns;
  private final boolean narrowed;

  /**
   * Reads the features of {@code view}.
   *
   * @param narrowed whether the table has other features, which a get should not fetch
   * @param tolerant whether a damaged cell reads as {@link DamagedCell} instead of failing the read
   */
  public ProfileLookup(
      AsyncTable<?> table,
      HBaseCalls replies,
      ViewSchema view,
      List<ColumnOwnership> claims,
      Map<String, Readiness> readiness,
      boolean narrowed,
      boolean tolerant) {
    this.table = table;
    this.narrowed = narrowed;
    blocking = new TableReader(table, replies);
    rows = new ProfileRows(view, claims, readiness, tolerant);
    keyColumns = view.keys().size();
  }

  /**
   * An answer for each key, in order. Decoding is left to the caller, to keep it off HBase's
   * threads.
   */
  public CompletableFuture<Supplier<List<Found>>> findAsync(List<List<String>> keys) {
    CompletableFuture<List<Result>> results =
        keys.size() == 1
            ? table.get(request(keys.get(0))).thenApply(List::of)
            : table.getAll(keys.stream().map(this::request).toList());
    return results.thenApply(
        found ->
            () ->
                IntStream.range(0, keys.size())
                    .mapToObj(i -> rows.find(found.get(i), keys.get(i)))
                    .toList());
  }

  /** The first so many rows whose key has these first columns and more. */
  public CompletableFuture<Supplier<List<Found>>> findStartingWithAsync(
      List<String> leading, int limit) {
    return table
        .scanAll(ProfileKeys.under(leading).scan().addFamily(FAMILY).setLimit(limit))
        .thenApply(found -> () -> found.stream().map(rows::find).toList());
  }

  /** One answer for each whole key, in the keys' order. */
  public List<Optional<Profile>> get(List<List<String>> keys) {
    List<Get> gets = keys.stream().map(this::request).toList();
    return blocking.get(gets).stream().map(rows::decode).toList();
  }

  /** The profiles whose first key columns, or all of them, have these values. */
  public Stream<Profile> startingWith(List<String> leadingColumns) {
    return leadingColumns.size() == keyColumns
        ? get(List.of(leadingColumns)).stream().flatMap(Optional::stream)
        : scan(ProfileKeys.under(leadingColumns).scan());
  }

  /** The profiles in row-key order. It leaves HBase's block cache to the point reads. */
  public Stream<Profile> scan(KeyRange range) {
    return scan(range.scan().setCacheBlocks(false));
  }

  /** What a key with no row reads as. */
  public Found absent(List<String> key) {
    return rows.find(Result.EMPTY_RESULT, key);
  }

  /** As {@link #startingWith}, but a damaged cell is listed in its row and fails nothing. */
  public Stream<Found> find(List<String> leadingColumns) {
    return found(
        leadingColumns.size() == keyColumns
            ? blocking.get(List.of(request(leadingColumns))).stream()
            : blocking.scan(ProfileKeys.under(leadingColumns).scan().addFamily(FAMILY)));
  }

  /** As {@link #scan(KeyRange)}, but a damaged cell is listed in its row and fails nothing. */
  public Stream<Found> find(KeyRange range) {
    return found(blocking.scan(range.scan().setCacheBlocks(false).addFamily(FAMILY)));
  }

  private Stream<Found> found(Stream<Result> results) {
    return results.filter(rows::isWritten).map(rows::find);
  }

  private Stream<Profile> scan(Scan scan) {
    return blocking.scan(scan.addFamily(FAMILY)).map(rows::decode).flatMap(Optional::stream);
  }

  private Get request(List<String> key) {
    Get get = new Get(ProfileKeys.row(key));
    if (narrowed) {
      rows.names().forEach(name -> get.addColumn(name.family, name.qualifier));
    }
    return narrowed ? get : get.addFamily(FAMILY);
  }
}
