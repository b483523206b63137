package dev.footfall.client;

import dev.footfall.FootfallException;
import dev.footfall.store.event.EventQuery;
import dev.footfall.store.event.IndexKey;
import dev.footfall.store.event.IndexPages;
import dev.footfall.store.hbase.Deadline;
import dev.footfall.store.hbase.QueryPage;
import java.time.Duration;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A query for the users who had an event of one type in a range of dates. Get one from {@link
 * FootfallClient#users}. Each user appears once. The order is stable, but is not sorted by id.
 *
 * <p>A query is immutable and safe for use by many threads. The methods that change it return a new
 * query.
 */
public final class Users {
  /** The largest limit that {@link #page} accepts. */
  public static final int MOST_A_PAGE = 1_000;

  /** The maximum number of days that a query can span. */
  public static final int MOST_DAYS = 92;

  /**
   * With {@link #withEvents}, the maximum number of users on a page, and of events for each user.
   */
  public static final int MOST_WITH_EVENTS = 100;

  private final ClientContext context;
  private final String type;
  private final List<LocalDate> dates;
  private final @Nullable String cursor;
  private final boolean withEvents;
  private final Duration timeout;

  Users(
      ClientContext context,
      String type,
      List<LocalDate> dates,
      @Nullable String cursor,
      boolean withEvents,
      Duration timeout) {
    this.context = context;
    this.type = type;
    this.dates = dates;
    this.cursor = cursor;
    this.withEvents = withEvents;
    this.timeout = timeout;
  }

  static List<LocalDate> dates(LocalDate first, LocalDate last) {
    long days = ChronoUnit.DAYS.between(first, last) + 1;
    if (days < 1
        || days > MOST_DAYS
        || first.isBefore(IndexKey.FIRST_DATE)
        || last.isAfter(IndexKey.LAST_DATE)) {
      throw new FootfallException(
          "The dates must span from 1 to " + MOST_DAYS + " days, the earlier first.");
    }
    return first.datesUntil(last.plusDays(1)).toList();
  }

  /**
   * Returns a query that continues after an earlier page.
   *
   * @param next the {@link ResultPage#next} of a page of this query
   */
  public Users after(String next) {
    return new Users(context, type, dates, next, withEvents, timeout);
  }

  /**
   * Returns a query that also reads each user's newest events of the query's type and dates. See
   * {@link #MOST_WITH_EVENTS} for its limits.
   */
  public Users withEvents() {
    return new Users(context, type, dates, cursor, true, timeout);
  }

  /**
   * Returns a query that allows each call this much time, instead of the setting {@code
   * footfall.client.timeout}.
   *
   * @param deadline a positive duration of less than an hour
   */
  public Users within(Duration deadline) {
    return new Users(
        context, type, dates, cursor, withEvents, ClientContext.checkTimeout(deadline));
  }

  /**
   * Reads one page of users.
   *
   * @param limit the maximum number of users, from 1 to {@value #MOST_A_PAGE}, or to {@value
   *     #MOST_WITH_EVENTS} if the query reads events too
   * @throws FootfallException if the limit or the cursor is invalid
   * @throws dev.footfall.UnavailableException if HBase fails or the deadline passes
   */
  public ResultPage<ActiveUser> page(int limit) {
    return page(limit, Deadline.in(timeout));
  }

  /** Like {@link #page}, but does not block. */
  public CompletableFuture<ResultPage<ActiveUser>> pageAsync(int limit) {
    return context.inBackground(timeout, deadline -> page(limit, deadline));
  }

  private ResultPage<ActiveUser> page(int limit, Deadline deadline) {
    QueryPage<IndexPages.Active> page =
        context
            .store()
            .indexPages()
            .users(
                type,
                dates,
                cursor,
                ClientContext.checkLimit(limit, withEvents ? MOST_WITH_EVENTS : MOST_A_PAGE),
                deadline);
    return new ResultPage<>(
        page.items().stream()
            .map(
                user ->
                    new ActiveUser(
                        user.user(), List.copyOf(user.dates()), events(user.user(), deadline)))
            .toList(),
        Optional.ofNullable(page.next()));
  }

  private ResultPage<UserEvent> events(String user, Deadline deadline) {
    if (!withEvents) {
      return new ResultPage<>(List.of(), Optional.empty());
    }
    ZoneId zone = context.zone(deadline);
    long from = dates.get(0).atStartOfDay(zone).toInstant().toEpochMilli();
    long to = dates.get(dates.size() - 1).plusDays(1).atStartOfDay(zone).toInstant().toEpochMilli();
    return new Events(context, new EventQuery(user, from, to, Set.of(type), null), timeout)
        .page(MOST_WITH_EVENTS, deadline);
  }
}
