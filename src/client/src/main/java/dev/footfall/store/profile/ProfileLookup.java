package dev.footfall.store.profile;

import dev.footfall.schema.Profile;
import dev.footfall.store.hbase.BatchGet;
import dev.footfall.store.hbase.ContinuationToken;
import dev.footfall.store.hbase.HBaseCalls;
import dev.footfall.store.hbase.KeyRange;
import dev.footfall.store.hbase.TableReader;
import dev.footfall.store.hbase.UnreadableDataException;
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
import org.jspecify.annotations.Nullable;

/**
 * Reads the rows of one view, by key or by range. Keys are given as text, and streams must be
 * closed. It is safe for use by many threads.
 *
 * <p>The methods that return a {@link Profile} throw if a cell is damaged, unless the lookup is
 * tolerant (see {@code Store.tolerantProfiles}). The {@code find} methods return a {@link Found},
 * which lists damaged cells instead, so that one cell does not fail the whole read.
 */
public final class ProfileLookup {
  /** Replaces an as-of time that is missing or damaged. */
  public static final long NO_AS_OF = Long.MIN_VALUE;

  /** The value that a tolerant lookup returns for a cell that is not of its feature's type. */
  public record DamagedCell(String bytes) {}

  /**
   * The result of reading one key, whether or not it has a row. A value that is unreadable or not
   * computed is null in the profile, and its qualifier is listed under that reason.
   *
   * @param known the indexes of the features whose owner has written the row. The other features
   *     have their values over no events.
   * @param asOfTimes for each feature, its owner's as-of time in the row, or {@link Long#MIN_VALUE}
   *     if there is none
   * @param unreadable a description of each damaged cell, by qualifier
   * @param notComputed the features that are computed from the key, and whose owner has not written
   *     the row
   */
  @SuppressWarnings("ArrayRecordComponent")
  public record Found(
      Profile profile,
      BitSet known,
      long[] asOfTimes,
      Map<String, String> unreadable,
      Set<String> notComputed) {
    public boolean hasRow() {
      return !known.isEmpty();
    }

    /** Returns the status of each unreadable or not computed value, by qualifier. */
    public Map<String, String> missing() {
      if (notComputed.isEmpty() && unreadable.isEmpty()) {
        return Map.of();
      }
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

    /**
     * Returns a copy with only the features at these indexes. It still lists any of the given
     * qualifiers that is unreadable or not computed.
     */
    public Found project(int[] indexes, Set<String> qualifiers) {
      @Nullable Object[] values = new Object[indexes.length];
      long[] keptTimes = new long[indexes.length];
      BitSet kept = new BitSet();
      for (int i = 0; i < indexes.length; i++) {
        values[i] = profile.values()[indexes[i]];
        keptTimes[i] = asOfTimes[indexes[i]];
        kept.set(i, known.get(indexes[i]));
      }
      Map<String, String> damaged = new TreeMap<>(unreadable);
      damaged.keySet().retainAll(qualifiers);
      return new Found(
          new Profile(profile.key(), profile.asOf(), values, null),
          kept,
          keptTimes,
          damaged,
          notComputed.stream().filter(qualifiers::contains).collect(Collectors.toSet()));
    }
  }

  private final AsyncTable<?> table;
  private final TableReader reader;
  private final ProfileRows rows;

  public ProfileLookup(AsyncTable<?> table, HBaseCalls calls, ProfileRows rows) {
    this.table = table;
    this.reader = new TableReader(table, calls);
    this.rows = rows;
  }

  /** Reads the profile of each complete key, in order. A key with no row gives an empty result. */
  public List<Optional<Profile>> get(List<List<String>> keys) {
    return reader.get(gets(keys)).stream().map(rows::decode).toList();
  }

  /** Reads the profiles whose first key columns, or all of them, have these values. */
  public Stream<Profile> startingWith(List<String> leadingColumns) {
    return read(leadingColumns).map(rows::decode).flatMap(Optional::stream);
  }

  /** Reads the profiles of a range, in row-key order. */
  public Stream<Profile> scan(KeyRange range) {
    return read(range).map(rows::decode).flatMap(Optional::stream);
  }

  /** Finds the rows whose first key columns, or all of them, have these values. */
  public Stream<Found> find(List<String> leadingColumns) {
    return read(leadingColumns).filter(rows::isWritten).map(rows::find);
  }

  /** Finds the rows of a range, in row-key order. */
  public Stream<Found> find(KeyRange range) {
    return read(range).filter(rows::isWritten).map(rows::find);
  }

  /** Returns the values of a key that has no row, without calling HBase. */
  public Found absent(List<String> key) {
    return rows.absent(key);
  }

  /**
   * Starts to read complete keys. The result has one entry for each key, in order, whether or not
   * the key has a row. It is a supplier so that the caller decodes the rows, not HBase's threads.
   */
  public CompletableFuture<Supplier<List<Found>>> findAsync(List<List<String>> keys) {
    CompletableFuture<List<Result>> results =
        keys.size() == 1
            ? table.get(rows.get(keys.get(0))).thenApply(List::of)
            : BatchGet.start(table, gets(keys));
    return results.thenApply(
        found ->
            () ->
                IntStream.range(0, keys.size())
                    .mapToObj(i -> rows.find(found.get(i), keys.get(i)))
                    .toList());
  }

  /**
   * Starts to read up to {@code limit} rows whose keys start with these columns and have more.
   *
   * @param cursor the {@link #cursorAfter} an earlier row, or null to start at the first row
   */
  public CompletableFuture<Supplier<List<Found>>> findStartingWithAsync(
      List<String> leadingColumns, @Nullable String cursor, int limit) {

    KeyRange range = ProfileKeys.under(leadingColumns);
    Scan scan = rows.scan(range).setLimit(limit);
    if (cursor != null) {
      scan.withStartRow(ContinuationToken.read(cursor, range::contains), false);
    }
    return table.scanAll(scan).thenApply(found -> () -> found.stream().map(rows::find).toList());
  }

  public static String cursorAfter(List<String> key) {
    return ContinuationToken.of(ProfileKeys.row(key));
  }

  private Stream<Result> read(List<String> leadingColumns) {
    return rows.isCompleteKey(leadingColumns)
        ? reader.get(List.of(rows.get(leadingColumns))).stream()
        : reader.scan(rows.scan(ProfileKeys.under(leadingColumns)));
  }

  /** A long scan bypasses HBase's block cache, so that it does not evict what point reads need. */
  private Stream<Result> read(KeyRange range) {
    return reader.scan(rows.scan(range).setCacheBlocks(false));
  }

  private List<Get> gets(List<List<String>> keys) {
    return keys.stream().map(rows::get).toList();
  }
}
