package dev.footfall.store;

import java.time.ZoneId;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Result;

/** All that the tables hold under one user's id, for deleting it. */
public final class UserRows {
  /** An event's row, its index row and its profile are written within about this time. */
  private static final long SKEW_MILLIS = 2_000;

  private static final int DELETES_AT_ONCE = 1_000;

  /** How many rows were deleted. */
  public record Deleted(long profiles, long events, long archived) {}

  private final Store store;
  private final String user;

  public UserRows(Store store, String user) {
    this.store = store;
    this.user = user;
  }

  /**
   * Deletes what is from before the instant. The jobs must have written all that they will of that.
   */
  public Deleted delete(long instant) {
    long began = System.currentTimeMillis();
    TableNames names = store.names();
    List<StoredEvent> all = events();
    Predicate<StoredEvent> earlier =
        stored -> Math.min(stored.event().time(), stored.event().arrival()) < instant;
    // The index goes first: once the events have gone, nothing would lead a second try to it.
    indexRows(all.stream().filter(earlier)).forEach(store.index()::remove);
    EventReader reader = store.events();
    long events =
        delete(
            names.events(),
            EventKey.range(user),
            row -> reader.decode(row).stream().allMatch(earlier),
            HConstants.LATEST_TIMESTAMP);
    long upTo = all.stream().allMatch(earlier) ? Math.max(instant, began - SKEW_MILLIS) : instant;
    long profiles = 0;
    long archived =
        delete(
            names.eventArchive(), EventKey.range(user), row -> true, HConstants.LATEST_TIMESTAMP);
    for (Claim claim : keyedByUser()) {
      profiles += deleteProfiles(names.view(claim.view().name()), claim, upTo);
      archived +=
          deleteProfiles(names.archive(claim.view().name()), claim, HConstants.LATEST_TIMESTAMP);
    }
    Pause.millis(SKEW_MILLIS);
    indexRows(events().stream()).forEach(store.index()::add);
    return new Deleted(profiles, events, archived);
  }

  private List<StoredEvent> events() {
    if (!store.exists(store.names().events())) {
      return List.of();
    }
    try (Stream<StoredEvent> events = store.events().latest(user, Integer.MAX_VALUE)) {
      return events.toList();
    }
  }

  private Stream<IndexKey> indexRows(Stream<StoredEvent> events) {
    Set<ZoneId> zones = new HashSet<>(store.catalog().zones());
    return events
        .flatMap(stored -> zones.stream().map(zone -> IndexKey.of(stored.event(), zone)))
        .distinct();
  }

  private Collection<Claim> keyedByUser() {
    return store.catalog().claims().claims().stream()
        .filter(claim -> claim.userColumn() >= 0)
        .collect(
            Collectors.toMap(
                claim -> claim.view().name(), claim -> claim, (first, second) -> first))
        .values();
  }

  /** A view whose key has the user in another place than the first must be scanned. */
  private long deleteProfiles(TableName table, Claim claim, long upTo) {
    int column = claim.userColumn();
    KeyRange range =
        column == 0
            ? new KeyRange(ProfileKeys.row(List.of(user)), ProfileKeys.under(List.of(user)).stop())
            : KeyRange.ALL;
    return delete(
        table,
        range,
        row -> ProfileKeys.parse(row.getRow(), column + 1).get(column).equals(user),
        upTo);
  }

  private long delete(TableName name, KeyRange range, Predicate<Result> wanted, long upTo) {
    if (!store.exists(name)) {
      return 0;
    }
    List<Delete> deletes;
    try (Stream<Result> rows = store.reader(name).scan(range.scan().setCacheBlocks(false))) {
      deletes = rows.filter(wanted).map(row -> new Delete(row.getRow(), upTo)).toList();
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
