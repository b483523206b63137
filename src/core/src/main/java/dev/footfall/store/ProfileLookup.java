package dev.footfall.store;

import dev.footfall.feature.ViewSchema;
import dev.footfall.window.Profile;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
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
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;

/** Reads of some of a view's features that block no thread. It is safe for use by many threads. */
public final class ProfileLookup {
  private static final byte[] FAMILY = Bytes.toBytes(ProfileRows.FAMILY);

  /**
   * What a read found for one key, whether or not it has a row. A value that is missing for a
   * reason is null here, and its qualifier is listed under that reason.
   *
   * @param known the features whose owners have written the row; the others have their values over
   *     no events
   * @param instants for each feature, its owner's instant in the row, or {@link
   *     ProfileReader#NO_INSTANT}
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
  private final boolean narrowed;

  ProfileLookup(AsyncTable<?> table, ViewSnapshot view, ViewSchema chosen) {
    this.table = table;
    rows = new ProfileRows(chosen, view.claims(), view.readiness(), false);
    narrowed = chosen.features().size() < view.schema().features().size();
  }

  /**
   * An answer for each key, in order. Decoding is left to the caller, to keep it off HBase's
   * threads.
   */
  public CompletableFuture<Supplier<List<Found>>> get(List<List<String>> keys) {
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
  public CompletableFuture<Supplier<List<Found>>> under(List<String> leading, int limit) {
    return table
        .scanAll(ProfileKeys.under(leading).scan().addFamily(FAMILY).setLimit(limit))
        .thenApply(found -> () -> found.stream().map(rows::find).toList());
  }

  /** The stream must be closed. */
  Stream<Found> scan(Replies replies) {
    return new TableReader(table, replies)
        .scan(KeyRange.ALL.scan().addFamily(FAMILY).setCacheBlocks(false))
        .filter(rows::isWritten)
        .map(rows::find);
  }

  private Get request(List<String> key) {
    Get get = new Get(ProfileKeys.row(key));
    if (narrowed) {
      rows.names().forEach(name -> get.addColumn(name.family, name.qualifier));
    }
    return narrowed ? get : get.addFamily(FAMILY);
  }
}
