package dev.footfall.admin;

import dev.footfall.store.Store;
import dev.footfall.store.event.EventKey;
import dev.footfall.store.event.EventReader;
import dev.footfall.store.event.IndexKey;
import dev.footfall.store.event.StoredEvent;
import dev.footfall.store.hbase.KeyRange;
import dev.footfall.store.hbase.Pause;
import dev.footfall.store.hbase.TableNames;
import dev.footfall.store.meta.Aliases;
import dev.footfall.store.profile.ProfileKeys;
import dev.footfall.writer.IndexTable;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Result;

/**
 * Finds and deletes the rows that belong to one user in the event, index, view and archive tables.
 */
public record UserRows(Store store, String user) {
  /** An event's row and its index row are written within about this time of each other. */
  private static final long INDEX_LAG_MILLIS = 2_000;

  /** Together, these zones give every local date that an instant can have anywhere. */
  private static final List<ZoneId> EXTREME_ZONES =
      List.of(ZoneOffset.MIN, ZoneOffset.UTC, ZoneOffset.MAX);

  /** How many rows were deleted. */
  public record Deleted(long profiles, long events, long archived) {}

  /**
   * Deletes the user's events from before the erasure time, and all of the user's profiles and
   * archived rows. The jobs must already have flushed their writes up to that time. If the user has
   * later events, a job writes the profiles again when it learns that the erasure has finished.
   *
   * @param otherKeys further key values whose rows belong to the user, such as a hash of the id
   */
  public Deleted delete(long instant, Set<Aliases.Key> otherKeys) {
    TableNames names = store.names();
    Predicate<StoredEvent> earlier =
        stored -> Math.min(stored.event().time(), stored.event().arrival()) < instant;
    // Delete the index rows first. They are found through the events, so a retry could not
    // find them once the events are deleted.
    indexRows(events().stream().filter(earlier), EXTREME_ZONES)
        .forEach(new IndexTable(store)::remove);
    EventReader reader = store.events();
    long events =
        delete(
            names.events(),
            EventKey.range(user),
            row -> reader.decode(row).stream().allMatch(earlier));
    Set<Aliases.Key> keys = new HashSet<>(otherKeys);
    store
        .catalog()
        .ownership()
        .claims()
        .forEach(owner -> keys.add(new Aliases.Key(owner.view().name(), owner.userColumn(), user)));
    new Archive(store)
        .userColumns()
        .forEach((view, column) -> keys.add(new Aliases.Key(view, column, user)));
    keys.removeIf(key -> key.column() < 0);
    long profiles = deleteProfiles(keys, names::view);
    long archived =
        delete(names.eventArchive(), EventKey.range(user), row -> true)
            + deleteProfiles(keys, names::archive);

    // The events that remain may have shared a deleted index row, so write their index rows again.
    Pause.millis(INDEX_LAG_MILLIS);
    indexRows(
            events().stream(),
            store.catalog().pipelines().stream()
                .map(pipeline -> ZoneId.of(pipeline.manifest().zone()))
                .toList())
        .forEach(new IndexTable(store)::add);
    return new Deleted(profiles, events, archived);
  }

  /** Returns the user's stored events from all pipelines. */
  public List<StoredEvent> events() {
    if (!store.exists(store.names().events())) {
      return List.of();
    }
    try (Stream<StoredEvent> events = store.events().rowsOf(user)) {
      return events.toList();
    }
  }

  private static Stream<IndexKey> indexRows(Stream<StoredEvent> events, List<ZoneId> zones) {
    return events
        .flatMap(stored -> zones.stream().map(zone -> IndexKey.of(stored.event(), zone)))
        .distinct();
  }

  private long deleteProfiles(Set<Aliases.Key> keys, Function<String, TableName> table) {
    return keys.stream()
        .mapToLong(key -> deleteProfiles(table.apply(key.view()), key.column(), key.text()))
        .sum();
  }

  /**
   * Deletes the rows with this text in a key column. Unless it is the first column, this scans the
   * whole table.
   */
  private long deleteProfiles(TableName table, int column, String text) {
    KeyRange range =
        column == 0
            ? new KeyRange(ProfileKeys.row(List.of(text)), ProfileKeys.under(List.of(text)).stop())
            : KeyRange.ALL;
    return delete(
        table, range, row -> ProfileKeys.parse(row.getRow(), column + 1).get(column).equals(text));
  }

  private long delete(TableName table, KeyRange range, Predicate<Result> wanted) {
    return new RowDeleter(store).deleteRows(table, range, wanted);
  }
}
