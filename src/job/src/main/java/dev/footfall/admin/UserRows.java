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

/** All that the tables hold under one user's id, for deleting it. */
public final class UserRows {
  /** An event's row and its index row are written within about this time. */
  private static final long SKEW_MILLIS = 2_000;

  /** Between them, these give every date that an instant has anywhere. */
  private static final List<ZoneId> ALL_DATES =
      List.of(ZoneOffset.MIN, ZoneOffset.UTC, ZoneOffset.MAX);

  /** How many rows were deleted. */
  public record Deleted(long profiles, long events, long archived) {}

  private final Store store;
  private final String user;

  public UserRows(Store store, String user) {
    this.store = store;
    this.user = user;
  }

  /**
   * Deletes what is from before the instant, which the jobs must have written by now. Profiles go
   * whole; a job writes those with later events again when it hears that the erasure has finished.
   */
  public Deleted delete(long instant, Set<Aliases.Key> otherKeys) {
    TableNames names = store.names();
    Predicate<StoredEvent> earlier =
        stored -> Math.min(stored.event().time(), stored.event().arrival()) < instant;
    // The index goes first: once the events have gone, nothing would lead a second try to it.
    indexRows(events().stream().filter(earlier), ALL_DATES).forEach(new IndexTable(store)::remove);
    EventReader reader = store.events();
    long events =
        delete(
            names.events(),
            EventKey.range(user),
            row -> reader.decode(row).stream().allMatch(earlier));
    Set<Aliases.Key> keys = new HashSet<>(otherKeys);
    store
        .catalog()
        .claims()
        .claims()
        .forEach(claim -> keys.add(new Aliases.Key(claim.view().name(), claim.userColumn(), user)));
    new Archive(store)
        .userColumns()
        .forEach((view, column) -> keys.add(new Aliases.Key(view, column, user)));
    keys.removeIf(key -> key.column() < 0);
    long profiles = deleteProfiles(keys, names::view);
    long archived =
        delete(names.eventArchive(), EventKey.range(user), row -> true)
            + deleteProfiles(keys, names::archive);

    Pause.millis(SKEW_MILLIS);
    indexRows(
            events().stream(),
            store.catalog().pipelines().stream()
                .map(pipeline -> ZoneId.of(pipeline.outline().zone()))
                .toList())
        .forEach(new IndexTable(store)::add);
    return new Deleted(profiles, events, archived);
  }

  /** The user's stored events, of all pipelines. */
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

  /** A view whose key has the user in another place than the first must be scanned. */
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
