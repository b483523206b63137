package dev.footfall.store;

import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Scan;

/** Reads stored events and their index. Streams must be closed. */
public final class EventReader {
  /** How many rows one page may pass over in search of its types. */
  private static final int MOST_ROWS_A_PAGE = 10_000;

  private static final int ROWS_A_SEARCH = 500;

  private final TableReader events;
  private final TableReader index;
  private final StoredCatalog catalog;
  private final Map<Long, EventRows> rowsBySchema = new ConcurrentHashMap<>();

  EventReader(TableReader events, TableReader index, StoredCatalog catalog) {
    this.events = events;
    this.index = index;
    this.catalog = catalog;
  }

  /** The user's latest events, newest first. */
  public Stream<StoredEvent> latest(String user, int limit) {
    return scan(EventKey.range(user).scan().setLimit(limit));
  }

  /** The user's events with {@code from <= time < to}, newest first. */
  public Stream<StoredEvent> between(String user, long from, long to) {
    return from < to ? scan(EventKey.range(user, from, to).scan()) : Stream.empty();
  }

  /**
   * A page of the query's events, newest first. Its cursor is the key of the last row looked at.
   */
  public Slice<StoredEvent> page(EventQuery query, int limit, Deadline deadline) {
    KeyRange range = EventKey.range(query.user(), query.from(), query.to());
    String cursor = query.cursor();
    byte[] after = cursor == null ? range.start() : Cursor.read(cursor, range::contains);
    int rowsACall = query.types().isEmpty() ? limit : Math.max(limit, ROWS_A_SEARCH);
    List<StoredEvent> found = new ArrayList<>();
    for (int seen = 0; seen < MOST_ROWS_A_PAGE; seen += rowsACall) {
      List<Result> rows =
          query.from() >= query.to()
              ? List.of()
              : events
                  .read(
                      List.of(range.scan().withStartRow(after, false).setLimit(rowsACall)),
                      deadline)
                  .get(0);
      StoredCatalog schemas = catalog.until(deadline);
      for (Result row : rows) {
        decode(row, schemas)
            .filter(
                stored -> query.types().isEmpty() || query.types().contains(stored.event().type()))
            .ifPresent(found::add);
        after = row.getRow();
        if (found.size() == limit) {
          return new Slice<>(found, Cursor.of(after));
        }
      }
      if (rows.size() < rowsACall) {
        return new Slice<>(found, null);
      }
    }
    return new Slice<>(found, Cursor.of(after));
  }

  /** The events in row-key order: each user's are together, newest first. */
  public Stream<StoredEvent> scan(KeyRange range) {
    return scan(range.scan().setCacheBlocks(false));
  }

  /**
   * The events of the range's first rows. A user's events of one instant stay in one page if they
   * fit.
   */
  public Page<StoredEvent> next(KeyRange range, int limit) {
    try (Stream<Result> scanned = events.scan(range.scan().setCacheBlocks(false).setLimit(limit))) {
      List<Result> rows = scanned.toList();
      List<Result> kept = rows.size() < limit ? rows : withoutLastInstant(rows);
      return Page.of(
          kept.stream().map(this::decode).flatMap(Optional::stream).toList(),
          kept,
          range,
          rows.size() < limit);
    }
  }

  private static List<Result> withoutLastInstant(List<Result> rows) {
    EventKey last = EventKey.parse(rows.get(rows.size() - 1).getRow());
    List<Result> before =
        rows.stream().takeWhile(row -> !EventKey.parse(row.getRow()).sharesInstant(last)).toList();
    return before.isEmpty() ? rows : before;
  }

  private Stream<StoredEvent> scan(Scan scan) {
    return events.scan(scan).map(this::decode).flatMap(Optional::stream);
  }

  /** Each user with an event of the type on the local date, once. */
  public Stream<String> users(String type, LocalDate date) {
    return IndexKey.ranges(type, date, date).stream()
        .flatMap(range -> index.scan(range.scan()).map(row -> IndexKey.parse(row.getRow()).user()));
  }

  Optional<StoredEvent> decode(Result row) {
    return decode(row, catalog);
  }

  private Optional<StoredEvent> decode(Result row, StoredCatalog schemas) {
    return Optional.ofNullable(SourceCell.NAME.in(row))
        .map(SourceCell::decode)
        .map(source -> rows(source.schemaId(), schemas).decode(row, source));
  }

  /** Not computeIfAbsent, which would make one caller wait out another's patience. */
  private EventRows rows(long schemaId, StoredCatalog schemas) {
    EventRows rows = rowsBySchema.get(schemaId);
    if (rows == null) {
      rows = new EventRows(schemas.eventSchema(schemaId));
      rowsBySchema.put(schemaId, rows);
    }
    return rows;
  }
}
