package dev.footfall.store;

import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Result;

/** All that the tables hold under one user's id, for deleting it. */
public final class UserRows {
  /** An event's row and its index row are written within about this time. */
  private static final long SKEW_MILLIS = 2_000;

  /** Between them, these give every date that an instant has anywhere. */
  private static final List<ZoneId> ALL_DATES =
      List.of(ZoneOffset.MIN, ZoneOffset.UTC, ZoneOffset.MAX);

  private static final int DELETES_AT_ONCE = 1_000;

  /**
   * How many rows were deleted.
   *
   * @param otherViews those whose key does not have the user
   */
  public record Deleted(long profiles, long events, long archived, List<String> otherViews) {}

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
  public Deleted delete(long instant) {
    TableNames names = store.names();
    Predicate<StoredEvent> earlier =
        stored -> Math.min(stored.event().time(), stored.event().arrival()) < instant;
    // The index goes first: once the events have gone, nothing would lead a second try to it.
    indexRows(events().stream().filter(earlier), ALL_DATES).forEach(store.index()::remove);
    EventReader reader = store.events();
    long events =
        delete(
            names.events(),
            EventKey.range(user),
            row -> reader.decode(row).stream().allMatch(earlier));
    Map<String, Integer> views =
        store.catalog().claims().claims().stream()
            .collect(Collectors.toMap(claim -> claim.view().name(), Claim::userColumn, Math::max));
    long profiles = deleteProfiles(views, names::view);
    long archived =
        delete(names.eventArchive(), EventKey.range(user), row -> true)
            + deleteProfiles(new Archive(store).userColumns(), names::archive);
    Pause.millis(SKEW_MILLIS);
    indexRows(
            events().stream(),
            store.catalog().pipelines().stream()
                .map(pipeline -> ZoneId.of(pipeline.outline().zone()))
                .toList())
        .forEach(store.index()::add);
    return new Deleted(
        profiles,
        events,
        archived,
        views.keySet().stream().filter(view -> views.getOrDefault(view, 0) < 0).sorted().toList());
  }

  private List<StoredEvent> events() {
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

  private long deleteProfiles(Map<String, Integer> userColumns, Function<String, TableName> table) {
    return userColumns.entrySet().stream()
        .filter(view -> view.getValue() >= 0)
        .mapToLong(view -> deleteProfiles(table.apply(view.getKey()), view.getValue()))
        .sum();
  }

  /** A view whose key has the user in another place than the first must be scanned. */
  private long deleteProfiles(TableName table, int column) {
    KeyRange range =
        column == 0
            ? new KeyRange(ProfileKeys.row(List.of(user)), ProfileKeys.under(List.of(user)).stop())
            : KeyRange.ALL;
    return delete(
        table, range, row -> ProfileKeys.parse(row.getRow(), column + 1).get(column).equals(user));
  }

  private long delete(TableName name, KeyRange range, Predicate<Result> wanted) {
    if (!store.exists(name)) {
      return 0;
    }
    List<Delete> deletes;
    try (Stream<Result> rows = store.reader(name).scan(range.scan().setCacheBlocks(false))) {
      deletes = rows.filter(wanted).map(row -> new Delete(row.getRow())).toList();
    }
    for (int from = 0; from < deletes.size(); from += DELETES_AT_ONCE) {
      store
          .replies()
          .await(
              store
                  .connection()
                  .getTable(name)
                  .deleteAll(
                      deletes.subList(from, Math.min(deletes.size(), from + DELETES_AT_ONCE))),
              "delete from " + name);
    }
    return deletes.size();
  }
}
