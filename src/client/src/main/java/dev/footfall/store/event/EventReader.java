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
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * Reads the event table's rows and their index, and lists a user's events. To work out a feature
 * from events, use {@code EventHistory}. Streams must be closed.
 */
public final class EventReader {
  /** How many rows one page may pass over in search of its types. */
  private static final int MOST_ROWS_A_PAGE = 10_000;

  private static final int ROWS_A_SEARCH = 500;

  private static final long HISTORIES_FRESH_NANOS = TimeUnit.SECONDS.toNanos(5);

  private record Known(AnyHistory histories, long readAt) {}

  private volatile @Nullable Known known;
  private final TableReader events;
  private final TableReader index;
  private final StoredCatalog catalog;
  private final Map<Long, EventRowCodec> rowsBySchema = new ConcurrentHashMap<>();

  public EventReader(TableReader events, TableReader index, StoredCatalog catalog) {
    this.events = events;
    this.index = index;
    this.catalog = catalog;
  }

  /** The user's latest events of all pipelines, each once, newest first. */
  public Stream<StoredEvent> latest(String user, int limit) {
    return Runs.of(
            scan(EventKey.range(user).scan().setCaching(Math.min(limit, ROWS_A_SEARCH) + 1)),
            StoredEvent::sharesInstant,
            MOST_ROWS_A_PAGE)
        .flatMap(instant -> listed(instant, catalog).stream())
        .limit(limit);
  }

  /**
   * A page of the query's events, newest first. Its cursor is the key of the last row looked at.
   */
  public QueryPage<StoredEvent> page(EventQuery query, int limit, Deadline deadline) {
    KeyRange range = EventKey.range(query.user(), query.from(), query.to());
    String cursor = query.cursor();
    byte[] after = cursor == null ? range.start() : ContinuationToken.read(cursor, range::contains);
    if (query.from() >= query.to()) {
      return new QueryPage<>(List.of(), null);
    }
    int rowsACall = (query.types().isEmpty() ? limit : Math.max(limit, ROWS_A_SEARCH)) + 2;
    List<StoredEvent> found = new ArrayList<>();
    int seen = 0;
    // Copies of an event lie within its instant, so a page that ends inside one reads it again.
    Iterator<List<StoredEvent>> instants =
        Runs.of(
                rowsFrom(instantOf(after, query.user()), after, range, rowsACall, deadline),
                StoredEvent::sharesInstant,
                MOST_ROWS_A_PAGE)
            .iterator();
    while (instants.hasNext()) {
      List<StoredEvent> instant = instants.next();
      for (StoredEvent row : listed(instant, catalog.until(deadline))) {
        if (Bytes.compareTo(row.key(), after) > 0
            && (query.types().isEmpty() || query.types().contains(row.event().type()))) {
          found.add(row);
          if (found.size() == limit) {
            return new QueryPage<>(found, ContinuationToken.of(row.key()));
          }
        }
      }
      byte[] last = instant.get(instant.size() - 1).key();
      seen += instant.size();
      if (seen >= MOST_ROWS_A_PAGE && Bytes.compareTo(last, after) > 0) {
        return new QueryPage<>(found, ContinuationToken.of(last));
      }
    }
    return new QueryPage<>(found, null);
  }

  /**
   * Every row of the range, copies and all, in row-key order: each user's are together, newest
   * first.
   */
  public Stream<StoredEvent> scan(KeyRange range) {
    return scan(range.scan().setCacheBlocks(false));
  }

  /** Every row of one user, copies and all. */
  public Stream<StoredEvent> rowsOf(String user) {
    return scan(EventKey.range(user).scan());
  }

  /** As {@link #scan(KeyRange)}, for a short range that is likely to be read again. */
  public Stream<StoredEvent> lookUp(KeyRange range) {
    return scan(range.scan());
  }

  private Stream<StoredEvent> scan(Scan scan) {
    return events.scan(scan).map(this::decode).flatMap(Optional::stream);
  }

  private static byte[] instantOf(byte[] key, String user) {
    return Arrays.copyOf(key, Math.min(key.length, EventKey.justBefore(user, 0).length));
  }

  /**
   * Reads in short calls. In an instant of very many rows, it skips to where the last page ended.
   */
  private Stream<StoredEvent> rowsFrom(
      byte[] start, byte[] after, KeyRange range, int rowsACall, Deadline deadline) {
    AtomicReference<byte[]> from =
        new AtomicReference<>(Arrays.equals(after, range.start()) ? after : start);
    AtomicInteger calls = new AtomicInteger();
    AtomicBoolean ended = new AtomicBoolean();
    return Stream.generate(
            () -> {
              if (ended.get()) {
                return List.<Result>of();
              }
              int most =
                  calls.getAndIncrement() == 0 ? rowsACall : Math.max(rowsACall, ROWS_A_SEARCH);
              boolean skip =
                  calls.get() * ROWS_A_SEARCH > MOST_ROWS_A_PAGE
                      && Bytes.compareTo(from.get(), after) < 0;
              List<Result> rows =
                  events
                      .read(
                          List.of(
                              range
                                  .scan()
                                  .withStartRow(skip ? after : from.get(), false)
                                  .setLimit(most)),
                          deadline)
                      .get(0);
              ended.set(rows.size() < most);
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

  private List<StoredEvent> listed(List<StoredEvent> instant, StoredCatalog meta) {
    Known last = known;
    if (last == null
        || System.nanoTime() - last.readAt() > HISTORIES_FRESH_NANOS
        || instant.stream().anyMatch(last.histories()::isOlderThan)) {
      last = new Known(new AnyHistory(meta.histories()), System.nanoTime());
      known = last;
    }
    return EventCopies.distinct(instant, last.histories()).stream()
        .map(EventCopies.Copy::row)
        .toList();
  }

  /** Each user with an event of the type on the local date, once. */
  public Stream<String> users(String type, LocalDate date) {
    return IndexKey.ranges(type, date, date).stream()
        .flatMap(range -> index.scan(range.scan()).map(row -> IndexKey.parse(row.getRow()).user()));
  }

  public Optional<StoredEvent> decode(Result row) {
    return decode(row, catalog);
  }

  private Optional<StoredEvent> decode(Result row, StoredCatalog schemas) {
    return Optional.ofNullable(SourceCell.NAME.in(row))
        .map(SourceCell::decode)
        .map(source -> rows(source.schemaId(), schemas).decode(row, source));
  }

  /** Not computeIfAbsent, which would make one caller wait out another's patience. */
  private EventRowCodec rows(long schemaId, StoredCatalog schemas) {
    EventRowCodec rows = rowsBySchema.get(schemaId);
    if (rows == null) {
      rows = new EventRowCodec(schemas.eventSchema(schemaId));
      rowsBySchema.put(schemaId, rows);
    }
    return rows;
  }
}
