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
 * Reads the users of an event type over some dates. Each comes once, in an order that does not
 * change.
 */
public final class Users {
  public static final int MOST_A_PAGE = 1_000;
  public static final int MOST_DAYS = 92;

  /** The most users of a page that has their events, and the most events of each. */
  public static final int MOST_WITH_EVENTS = 100;

  private final ClientContext session;
  private final String type;
  private final List<LocalDate> dates;
  private final @Nullable String cursor;
  private final boolean withEvents;
  private final Duration timeout;

  Users(
      ClientContext session,
      String type,
      List<LocalDate> dates,
      @Nullable String cursor,
      boolean withEvents,
      Duration timeout) {
    this.session = session;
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

  /** Goes on from a page's {@link ResultPage#next}. */
  public Users after(String next) {
    return new Users(session, type, dates, next, withEvents, timeout);
  }

  /** Also reads each user's newest events of the type on those dates. */
  public Users withEvents() {
    return new Users(session, type, dates, cursor, true, timeout);
  }

  /** Gives each call this long, in place of {@code footfall.client.timeout}. */
  public Users within(Duration deadline) {
    return new Users(
        session, type, dates, cursor, withEvents, ClientContext.checkTimeout(deadline));
  }

  public ResultPage<ActiveUser> page(int limit) {
    return page(limit, Deadline.in(timeout));
  }

  public CompletableFuture<ResultPage<ActiveUser>> pageAsync(int limit) {
    return session.inBackground(timeout, deadline -> page(limit, deadline));
  }

  private ResultPage<ActiveUser> page(int limit, Deadline deadline) {
    QueryPage<IndexPages.Active> slice =
        session
            .store()
            .indexPages()
            .users(
                type,
                dates,
                cursor,
                ClientContext.checkLimit(limit, withEvents ? MOST_WITH_EVENTS : MOST_A_PAGE),
                deadline);
    return new ResultPage<>(
        slice.items().stream()
            .map(
                user ->
                    new ActiveUser(
                        user.user(), List.copyOf(user.dates()), events(user.user(), deadline)))
            .toList(),
        Optional.ofNullable(slice.next()));
  }

  private ResultPage<UserEvent> events(String user, Deadline deadline) {
    if (!withEvents) {
      return new ResultPage<>(List.of(), Optional.empty());
    }
    ZoneId zone = session.zone(deadline);
    long from = dates.get(0).atStartOfDay(zone).toInstant().toEpochMilli();
    long to = dates.get(dates.size() - 1).plusDays(1).atStartOfDay(zone).toInstant().toEpochMilli();
    return new Events(session, new EventQuery(user, from, to, Set.of(type), null), timeout)
        .page(MOST_WITH_EVENTS, deadline);
  }
}
