package dev.footfall.erasure;

import dev.footfall.store.Store;
import dev.footfall.store.event.EventKey;
import dev.footfall.store.event.OwnerKey;
import dev.footfall.store.event.StoredEvent;
import dev.footfall.store.meta.History;
import dev.footfall.store.meta.StoredStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Result;

/** Finds and removes one user's versions in all keyed tables, through the index of owners. */
record UserVersions(Store store, String user) {

  /** Returns the user's versions from all pipelines, without deletions. */
  List<StoredEvent> all() {
    return index().keySet().stream()
        .flatMap(key -> rowsOf(key).stream())
        .map(StoredRow::stored)
        .filter(stored -> isOwn(stored) && !stored.isDeletion())
        .toList();
  }

  /** Returns those of {@link #all} that an erasure at the instant covers. */
  List<StoredEvent> before(long instant) {
    return all().stream().filter(stored -> isErased(stored, instant)).toList();
  }

  /**
   * Removes the versions from before the erasure, and returns their number. If nothing else of a
   * key would be left but deletions, all its rows go. Otherwise the user's versions become
   * deletions, so that an older version of another user does not take their place.
   */
  long remove(long instant) {
    BiPredicate<Integer, Integer> sameTable = sameTable();
    long removed = 0;
    for (Map.Entry<String, List<Result>> owned : index().entrySet()) {
      List<StoredRow> rows = rowsOf(owned.getKey());
      List<StoredEvent> all = rows.stream().map(StoredRow::stored).toList();
      List<StoredEvent> kept =
          all.stream().filter(it -> !it.isDeletion() && !isErased(it, instant)).toList();
      List<Integer> streams = owned.getValue().stream().map(it -> owner(it).stream()).toList();
      for (StoredRow row : rows) {
        StoredEvent stored = row.stored();
        boolean erased = isErased(stored, instant);
        boolean inUse = kept.stream().anyMatch(it -> sameTable.test(it.stream(), stored.stream()));
        if (erased && inUse) {
          row.replace(store, stored.asDeletion().event());
        } else if (!inUse && streams.stream().anyMatch(it -> sameTable.test(it, stored.stream()))) {
          delete(row.row());
        }
        removed += erased && !stored.isDeletion() ? 1 : 0;
      }
      // The index goes last, because a retry finds the key through it.
      for (Result index : owned.getValue()) {
        int stream = owner(index).stream();
        if (all.stream().noneMatch(it -> it.stream() == stream && isOwn(it) && kept.contains(it))) {
          delete(index);
        }
      }
    }
    return removed;
  }

  private boolean isOwn(StoredEvent stored) {
    return user.equals(Objects.requireNonNull(stored.event().version()).owner());
  }

  private boolean isErased(StoredEvent stored, long instant) {
    return isOwn(stored) && Math.min(stored.event().time(), stored.event().arrival()) < instant;
  }

  /** All keyed tables share the HBase table, so one key's rows may be of unrelated streams. */
  private BiPredicate<Integer, Integer> sameTable() {
    Map<Integer, StoredStream> streams = new HashMap<>();
    store.catalog().histories().streams().forEach(stream -> streams.put(stream.id(), stream));
    List<History> histories = store.catalog().histories().recorded();
    return (one, other) -> {
      StoredStream first = streams.get(one);
      StoredStream second = streams.get(other);
      return one.equals(other)
          || (first != null && second != null && first.holdsSameRowsAs(second))
          || histories.stream()
              .anyMatch(it -> it.stream(one).isPresent() && it.stream(other).isPresent());
    };
  }

  /** Returns the user's rows of the index, by the key that they name. */
  private Map<String, List<Result>> index() {
    TableName table = store.names().versions();
    if (!store.exists(table)) {
      return Map.of();
    }
    try (Stream<Result> rows = store.reader(table).scan(OwnerKey.range(user).scan())) {
      return rows.collect(Collectors.groupingBy(row -> owner(row).key()));
    }
  }

  private List<StoredRow> rowsOf(String key) {
    try (Stream<StoredRow> rows =
        StoredRow.scan(store, store.names().versions(), EventKey.range(key))) {
      return rows.toList();
    }
  }

  /** The marker has the timestamp of the row that was read, so it hides no later write. */
  private void delete(Result row) {
    TableName table = store.names().versions();
    long written = Stream.of(row.rawCells()).mapToLong(Cell::getTimestamp).max().orElseThrow();
    store
        .calls()
        .await(
            store.connection().getTable(table).delete(new Delete(row.getRow(), written)),
            "delete from " + table);
  }

  private static OwnerKey owner(Result index) {
    return OwnerKey.in(index).orElseThrow();
  }
}
