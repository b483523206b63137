package dev.footfall.store.event;

import dev.footfall.store.hbase.ContinuationToken;
import dev.footfall.store.hbase.Deadline;
import dev.footfall.store.hbase.KeyRange;
import dev.footfall.store.hbase.QueryPage;
import dev.footfall.store.hbase.TableReader;
import dev.footfall.store.meta.StoredCatalog;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * Reads the table of stored events and its index. Streams must be closed. To compute a feature from
 * stored events, use {@code EventHistory} instead, which applies one pipeline's history.
 */
public final class EventReader {
  /** How many rows one page may scan while it looks for events of the requested types. */
  private static final int MAX_ROWS_PER_PAGE = 10_000;

  private static final int ROWS_PER_CALL = 500;

  private static final long HISTORIES_FRESH_NANOS = TimeUnit.SECONDS.toNanos(5);

  private record CachedHistories(AnyHistory histories, long readAt) {}

  private volatile @Nullable CachedHistories cached;
  private final TableReader events;
  private final TableReader index;
  private final StoredCatalog catalog;
  private final Map<Long, EventRowCodec> rowsBySchema = new ConcurrentHashMap<>();

  public EventReader(TableReader events, TableReader index, StoredCatalog catalog) {
    this.events = events;
    this.index = index;
    this.catalog = catalog;
  }

  /** Returns the user's latest events from all pipelines, each event once, newest first. */
  public Stream<StoredEvent> latest(String user, int limit) {
    return Runs.of(
            scan(EventKey.range(user).scan().setCaching(Math.min(limit, ROWS_PER_CALL) + 1)),
            StoredEvent::hasSameUserAndTime,
            MAX_ROWS_PER_PAGE)
        .flatMap(group -> listed(group, catalog).stream())
        .limit(limit);
  }

  /**
   * Returns a page of the query's events, newest first. The continuation token is the key of the
   * last row that was examined.
   */
  public QueryPage<StoredEvent> page(EventQuery query, int limit, Deadline deadline) {
    KeyRange range = EventKey.range(query.user(), query.from(), query.to());
    String cursor = query.cursor();
    byte[] after = cursor == null ? range.start() : ContinuationToken.read(cursor, range::contains);
    if (query.from() >= query.to()) {
      return new QueryPage<>(List.of(), null);
    }
    int firstCallRows =
        (query.types().isEmpty() && query.tables().isEmpty()
                ? limit
                : Math.max(limit, ROWS_PER_CALL))
            + 2;
    List<StoredEvent> found = new ArrayList<>();
    int seen = 0;
    // All copies of an event have the same time, so a page that resumes among the rows of one time
    // reads all those rows again.
    Iterator<List<StoredEvent>> groups =
        Runs.of(
                rowsFrom(timePrefix(after, query.user()), after, range, firstCallRows, deadline),
                StoredEvent::hasSameUserAndTime,
                MAX_ROWS_PER_PAGE)
            .iterator();
    while (groups.hasNext()) {
      List<StoredEvent> group = groups.next();
      for (StoredEvent row : listed(group, catalog.until(deadline))) {
        if (Bytes.compareTo(row.key(), after) > 0 && query.selects(row)) {
          found.add(row);
          if (found.size() == limit) {
            return new QueryPage<>(found, ContinuationToken.of(row.key()));
          }
        }
      }
      byte[] last = group.get(group.size() - 1).key();
      seen += group.size();
      if (seen >= MAX_ROWS_PER_PAGE && Bytes.compareTo(last, after) > 0) {
        return new QueryPage<>(found, ContinuationToken.of(last));
      }
    }
    return new QueryPage<>(found, null);
  }

  /**
   * Returns every row of the range, including all copies of an event. Rows come in key order, so
   * each user's rows are together, newest first.
   */
  public Stream<StoredEvent> scan(KeyRange range) {
    return scan(range.scan().setCacheBlocks(false));
  }

  /** Returns every row of one user, including all copies of an event. */
  public Stream<StoredEvent> rowsOf(String user) {
    return scan(EventKey.range(user).scan());
  }

  /** Like {@link #rowsOf}, but each row names its event table. */
  public Stream<StoredEvent> rowsWithTablesOf(String user) {
    AnyHistory histories = new AnyHistory(catalog.histories());
    return rowsOf(user).map(row -> row.inTable(histories.tableOf(histories.streamOf(row))));
  }

  /**
   * Like {@link #scan(KeyRange)}, but uses HBase's block cache. It is for a short range that is
   * likely to be read again.
   */
  public Stream<StoredEvent> lookUp(KeyRange range) {
    return scan(range.scan());
  }

  private Stream<StoredEvent> scan(Scan scan) {
    return events.scan(scan).map(this::decode).flatMap(Optional::stream);
  }

  private static byte[] timePrefix(byte[] key, String user) {
    return Arrays.copyOf(key, Math.min(key.length, EventKey.justBefore(user, 0).length));
  }

  /**
   * Reads rows in a series of short scans. If one event time has too many rows to read again, it
   * skips ahead to where the previous page ended.
   */
  private Stream<StoredEvent> rowsFrom(
      byte[] start, byte[] after, KeyRange range, int firstCallRows, Deadline deadline) {
    AtomicReference<byte[]> from =
        new AtomicReference<>(Arrays.equals(after, range.start()) ? after : start);
    AtomicInteger calls = new AtomicInteger();
    AtomicBoolean ended = new AtomicBoolean();
    return Stream.generate(
            () -> {
              if (ended.get()) {
                return List.<Result>of();
              }
              int limit =
                  calls.getAndIncrement() == 0
                      ? firstCallRows
                      : Math.max(firstCallRows, ROWS_PER_CALL);
              boolean skip =
                  calls.get() * ROWS_PER_CALL > MAX_ROWS_PER_PAGE
                      && Bytes.compareTo(from.get(), after) < 0;
              List<Result> rows =
                  events
                      .read(
                          List.of(
                              range
                                  .scan()
                                  .withStartRow(skip ? after : from.get(), false)
                                  .setLimit(limit)),
                          deadline)
                      .get(0);
              ended.set(rows.size() < limit);
              rows.forEach(row -> from.set(row.getRow()));
              return rows;
            })
        .takeWhile(rows -> !rows.isEmpty())
        .flatMap(
            rows ->
                rows.stream()
                    .map(row -> decode(row, catalog.until(deadline)))
                    .flatMap(Optional::stream));
  }

  private List<StoredEvent> listed(List<StoredEvent> group, StoredCatalog meta) {
    CachedHistories last = cached;
    if (last == null
        || System.nanoTime() - last.readAt() > HISTORIES_FRESH_NANOS
        || group.stream().anyMatch(last.histories()::isOlderThan)) {
      last = new CachedHistories(new AnyHistory(meta.histories()), System.nanoTime());
      cached = last;
    }
    AnyHistory histories = last.histories();
    return EventCopies.distinct(group, histories).stream()
        .map(copy -> copy.row().inTable(histories.tableOf(copy.stream())))
        .toList();
  }

  /** Returns each user who had an event of the type on the local date, once. */
  public Stream<String> users(String type, LocalDate date) {
    return IndexKey.ranges(type, date, date).stream()
        .flatMap(range -> index.scan(range.scan()).map(row -> IndexKey.parse(row.getRow()).user()));
  }

  public Optional<StoredEvent> decode(Result row) {
    return decode(row, catalog);
  }

  Optional<StoredEvent> decode(Result row, StoredCatalog schemas) {
    Cell cell = SourceCell.NAME.cellIn(row, 0);
    if (cell == null) {
      return Optional.empty();
    }
    SourceCell source = SourceCell.decode(CellUtil.cloneValue(cell));
    return Optional.of(rows(source.schemaId(), schemas).decode(row, source, cell.getTimestamp()));
  }

  /**
   * Avoids computeIfAbsent, which would block a caller with a short deadline while another caller
   * waits for HBase.
   */
  private EventRowCodec rows(long schemaId, StoredCatalog schemas) {
    EventRowCodec rows = rowsBySchema.get(schemaId);
    if (rows == null) {
      rows = new EventRowCodec(schemas.eventSchema(schemaId));
      rowsBySchema.put(schemaId, rows);
    }
    return rows;
  }
}
