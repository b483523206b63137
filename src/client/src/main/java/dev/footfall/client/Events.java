package dev.footfall.client;

import dev.footfall.schema.Column;
import dev.footfall.store.event.EventQuery;
import dev.footfall.store.event.StoredEvent;
import dev.footfall.store.hbase.Deadline;
import dev.footfall.store.hbase.QueryPage;
import dev.footfall.store.meta.ParsingRules;
import dev.footfall.store.meta.StoredStream;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * A query for one user's stored events of all tables, newest first. Get one from {@link
 * FootfallClient#events}.
 *
 * <pre>{@code
 * Events buys = client.events("1001866").ofType("buy");
 * ResultPage<UserEvent> page = buys.page(100);
 * if (page.next().isPresent()) {
 *   page = buys.after(page.next().get()).page(100);
 * }
 * }</pre>
 *
 * <p>A query is immutable and safe for use by many threads. The methods that narrow it return a new
 * query. Paging neither skips nor repeats events that have the same time.
 */
public final class Events {
  /** The largest limit that {@link #page} accepts. */
  public static final int MOST_A_PAGE = 1_000;

  private static final Instant LATEST = Instant.ofEpochMilli(Long.MAX_VALUE);

  private final ClientContext context;
  private final EventQuery query;
  private final Duration timeout;

  Events(ClientContext context, EventQuery query, Duration timeout) {
    this.context = context;
    this.query = query;
    this.timeout = timeout;
  }

  /** Returns a query for only the events at or after this time. */
  public Events since(Instant from) {
    return with(
        new EventQuery(
            query.user(), millis(from), query.to(), query.types(), query.tables(), query.cursor()));
  }

  /** Returns a query for only the events strictly before this time. */
  public Events before(Instant to) {
    return with(
        new EventQuery(
            query.user(), query.from(), millis(to), query.types(), query.tables(), query.cursor()));
  }

  /** Returns a query for only the events of these types, or of all types if none is given. */
  public Events ofType(String... types) {
    return with(
        new EventQuery(
            query.user(),
            query.from(),
            query.to(),
            Set.copyOf(List.of(types)),
            query.tables(),
            query.cursor()));
  }

  /**
   * Returns a query for only the events of these event tables, or of all tables if none is given.
   */
  public Events ofTable(String... tables) {
    return with(
        new EventQuery(
            query.user(),
            query.from(),
            query.to(),
            query.types(),
            Set.copyOf(List.of(tables)),
            query.cursor()));
  }

  /**
   * Returns a query that continues after an earlier page.
   *
   * @param cursor the {@link ResultPage#next} of a page of this query
   */
  public Events after(String cursor) {
    return with(
        new EventQuery(
            query.user(), query.from(), query.to(), query.types(), query.tables(), cursor));
  }

  /**
   * Returns a query that allows each call this much time, instead of the setting {@code
   * footfall.client.timeout}.
   *
   * @param deadline a positive duration of less than an hour
   */
  public Events within(Duration deadline) {
    return new Events(context, query, ClientContext.checkTimeout(deadline));
  }

  /**
   * Returns the physical columns that the query's tables were last declared with. An older event
   * may have other columns and types. A column that the tables give different types is left out.
   */
  public SqlTypes types() {
    Map<String, List<Column>> latest = new LinkedHashMap<>();
    for (StoredStream stream : context.streams(Deadline.in(timeout))) {
      ParsingRules rules = stream.parsingRules();
      if (rules != null
          && rules.keyed() == null
          && (query.tables().isEmpty() || query.tables().contains(rules.table()))) {
        latest.put(rules.table(), rules.columns());
      }
    }
    List<Column> all = latest.values().stream().flatMap(List::stream).distinct().toList();
    List<String> names = all.stream().map(Column::name).toList();
    return SqlTypes.of(
        List.of(),
        all.stream().filter(column -> Collections.frequency(names, column.name()) == 1).toList());
  }

  /**
   * Reads one page of events, newest first.
   *
   * @param limit the maximum number of events, from 1 to {@value #MOST_A_PAGE}
   * @throws dev.footfall.FootfallException if the limit or the cursor is invalid
   * @throws dev.footfall.UnavailableException if HBase fails or the deadline passes
   */
  public ResultPage<UserEvent> page(int limit) {
    return page(limit, Deadline.in(timeout));
  }

  /** Like {@link #page}, but does not block. */
  public CompletableFuture<ResultPage<UserEvent>> pageAsync(int limit) {
    return context.inBackground(timeout, deadline -> page(limit, deadline));
  }

  ResultPage<UserEvent> page(int limit, Deadline deadline) {
    QueryPage<StoredEvent> page =
        context.events().page(query, ClientContext.checkLimit(limit, MOST_A_PAGE), deadline);
    return new ResultPage<>(
        page.items().stream().map(UserEvent::new).toList(), Optional.ofNullable(page.next()));
  }

  private Events with(EventQuery other) {
    return new Events(context, other, timeout);
  }

  /** Rounds up, because event times are whole milliseconds. */
  private static long millis(Instant instant) {
    if (!instant.isBefore(LATEST)) {
      return Long.MAX_VALUE;
    }
    return instant.isBefore(Instant.EPOCH) ? 0 : instant.plusNanos(999_999).toEpochMilli();
  }
}
