package dev.footfall.client;

import dev.footfall.store.event.EventQuery;
import dev.footfall.store.event.StoredEvent;
import dev.footfall.store.hbase.Deadline;
import dev.footfall.store.hbase.QueryPage;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** Reads one user's events, newest first. A cursor keeps its place among events of one instant. */
public final class Events {
  public static final int MOST_A_PAGE = 1_000;

  private static final Instant LATEST = Instant.ofEpochMilli(Long.MAX_VALUE);

  private final ClientContext session;
  private final EventQuery query;
  private final Duration timeout;

  Events(ClientContext session, EventQuery query, Duration timeout) {
    this.session = session;
    this.query = query;
    this.timeout = timeout;
  }

  /** Those at or after the instant. */
  public Events since(Instant from) {
    return with(
        new EventQuery(query.user(), millis(from), query.to(), query.types(), query.cursor()));
  }

  /** Those before the instant. */
  public Events before(Instant to) {
    return with(
        new EventQuery(query.user(), query.from(), millis(to), query.types(), query.cursor()));
  }

  public Events ofType(String... types) {
    return with(
        new EventQuery(
            query.user(), query.from(), query.to(), Set.copyOf(List.of(types)), query.cursor()));
  }

  /** Goes on from a page's {@link ResultPage#next}. */
  public Events after(String cursor) {
    return with(new EventQuery(query.user(), query.from(), query.to(), query.types(), cursor));
  }

  /** Gives each call this long, in place of {@code footfall.client.timeout}. */
  public Events within(Duration deadline) {
    return new Events(session, query, ClientContext.checkTimeout(deadline));
  }

  public ResultPage<UserEvent> page(int limit) {
    return page(limit, Deadline.in(timeout));
  }

  public CompletableFuture<ResultPage<UserEvent>> pageAsync(int limit) {
    return session.inBackground(timeout, deadline -> page(limit, deadline));
  }

  ResultPage<UserEvent> page(int limit, Deadline deadline) {
    QueryPage<StoredEvent> slice =
        session.events().page(query, ClientContext.checkLimit(limit, MOST_A_PAGE), deadline);
    return new ResultPage<>(
        slice.items().stream().map(UserEvent::new).toList(), Optional.ofNullable(slice.next()));
  }

  private Events with(EventQuery other) {
    return new Events(session, other, timeout);
  }

  /** Rounded up, since events' times are whole milliseconds. */
  private static long millis(Instant instant) {
    if (!instant.isBefore(LATEST)) {
      return Long.MAX_VALUE;
    }
    return instant.isBefore(Instant.EPOCH) ? 0 : instant.plusNanos(999_999).toEpochMilli();
  }
}
