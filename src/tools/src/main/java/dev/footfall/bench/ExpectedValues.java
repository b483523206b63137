package dev.footfall.bench;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.footfall.FootfallException;
import dev.footfall.event.RawRecord;
import dev.footfall.store.event.EventReader;
import dev.footfall.store.event.StoredEvent;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Checks the benchmark's results. It computes the features of a sample of users by brute force,
 * without any of the engine's code.
 */
final class ExpectedValues {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final int LAST_RECORDS = 16;
  private static final Duration LIVE_TIMEOUT = Duration.ofSeconds(90);

  record SampledEvent(
      String id, String type, Instant time, String product, String category, double price) {}

  /** Gives the earliest time in a window of some length and step. */
  interface WindowStart {
    Instant of(Duration length, ChronoUnit step);
  }

  /** Computes a view's features from one user's events. */
  interface Features {
    List<@Nullable Object> of(List<SampledEvent> all, WindowStart start);
  }

  private final Map<String, List<SampledEvent>> sample;
  private final boolean dropsDuplicates;
  private final Features features;

  /** The last records. A duplicate repeats an older time, so the newest need not be the last. */
  private final Deque<RawRecord> last;

  ExpectedValues() {
    this(new HashMap<>(), new ArrayDeque<>(), true, ExpectedValues::features);
  }

  private ExpectedValues(
      Map<String, List<SampledEvent>> sample,
      Deque<RawRecord> last,
      boolean dropsDuplicates,
      Features features) {
    this.features = features;
    this.sample = sample;
    this.last = last;
    this.dropsDuplicates = dropsDuplicates;
  }

  /** Returns the values to expect of a job that ignores event ids. */
  ExpectedValues countingDuplicates() {
    return new ExpectedValues(sample, last, false, features);
  }

  /** Returns the values to expect of another view over the same events. */
  ExpectedValues of(Features others) {
    return new ExpectedValues(sample, last, dropsDuplicates, others);
  }

  /**
   * Whether the user is in the sample, which holds about one user in 500, the most active user, and
   * the hot key.
   */
  static boolean isSampled(String user) {
    return user.hashCode() % 499 == 0 || user.equals("1") || user.equals(Workload.HOT_USER);
  }

  /** Records an event of the workload. */
  void add(RawRecord record) {
    if (last.size() == LAST_RECORDS) {
      last.removeFirst();
    }
    last.addLast(record);
    String user = Workload.user(record);
    if (isSampled(user)) {
      sample.computeIfAbsent(user, unused -> new ArrayList<>()).add(parse(record));
    }
  }

  /** Records the new version of a row that {@link #remove} has taken out. */
  void put(String user, SampledEvent row) {
    if (isSampled(user)) {
      sample.computeIfAbsent(user, unused -> new ArrayList<>()).add(row);
    }
  }

  /** Takes out a row that has been updated or deleted. */
  void remove(String user, SampledEvent row) {
    if (isSampled(user)) {
      Objects.requireNonNull(sample.get(user)).remove(row);
    }
  }

  /**
   * Throws if any value of a sampled user is wrong just after the newest event, and otherwise
   * returns the number of values compared.
   */
  int check(Function<String, @Nullable Object @Nullable []> valuesOfUser) {
    Instant newest = newest(last.stream().map(ExpectedValues::parse).toList());
    return checkAsOf(newest.plusMillis(1), valuesOfUser);
  }

  /**
   * Checks the values of a job that follows the wall clock, and may still be writing. It throws if
   * they are not all right at once within a minute and a half.
   */
  int checkLive(Function<String, @Nullable Object @Nullable []> valuesOfUser)
      throws InterruptedException {
    Instant deadline = Instant.now().plus(LIVE_TIMEOUT);
    while (true) {
      try {
        return checkAsOf(Instant.now(), valuesOfUser);
      } catch (FootfallException wrong) {
        if (Instant.now().isAfter(deadline)) {
          throw wrong;
        }
        Thread.sleep(1_000);
      }
    }
  }

  private int checkAsOf(Instant now, Function<String, @Nullable Object @Nullable []> valuesOfUser) {
    return compare(events -> (length, step) -> now.minus(length).truncatedTo(step), valuesOfUser);
  }

  /** Checks the values of windows that have no step, and end at each user's own last event. */
  int checkAtLastEvents(Function<String, @Nullable Object @Nullable []> valuesOfUser) {
    return compare(events -> (length, step) -> newest(events).minus(length), valuesOfUser);
  }

  /** Checks the values of a job in which no event ever expires. */
  int checkWithoutExpiry(Function<String, @Nullable Object @Nullable []> valuesOfUser) {
    return compare(events -> (length, step) -> Instant.MIN, valuesOfUser);
  }

  private int compare(
      Function<List<SampledEvent>, WindowStart> windows,
      Function<String, @Nullable Object @Nullable []> valuesOfUser) {
    int compared = 0;
    for (Map.Entry<String, List<SampledEvent>> user : sample.entrySet()) {
      List<SampledEvent> events = counted(user.getValue());
      List<@Nullable Object> expected = features.of(events, windows.apply(events));
      @Nullable Object[] actual = valuesOfUser.apply(user.getKey());
      // A job need not emit a row for a user whose only keyed rows came and went at once.
      if (actual == null && events.isEmpty()) {
        continue;
      }
      for (int i = 0; i < expected.size(); i++, compared++) {
        if (actual == null || !same(expected.get(i), actual[i])) {
          throw new FootfallException(
              "Wrong values for user %s: %s, not %s"
                  .formatted(user.getKey(), Arrays.toString(actual), expected));
        }
      }
    }
    return compared;
  }

  /**
   * Throws if a sampled user has the wrong number of stored events, or if the index lacks one of
   * the most active user's first three events.
   */
  void checkStored(EventReader stored) {
    sample.forEach(
        (user, events) -> {
          try (Stream<StoredEvent> rows = stored.latest(user, Integer.MAX_VALUE)) {
            if (rows.count() != counted(events).size()) {
              throw new FootfallException("Wrong number of stored events for user " + user);
            }
          }
        });
    for (SampledEvent event : Objects.requireNonNull(sample.get("1")).subList(0, 3)) {
      try (Stream<String> users =
          stored.users(event.type(), LocalDate.ofInstant(event.time(), ZoneOffset.UTC))) {
        if (users.noneMatch("1"::equals)) {
          throw new FootfallException("The index lacks " + event);
        }
      }
    }
  }

  private List<SampledEvent> counted(List<SampledEvent> events) {
    Set<String> ids = new HashSet<>();
    return events.stream().filter(event -> ids.add(event.id()) || !dropsDuplicates).toList();
  }

  private static Instant newest(List<SampledEvent> events) {
    return events.stream().map(SampledEvent::time).max(Instant::compareTo).orElseThrow();
  }

  static List<@Nullable Object> features(List<SampledEvent> all, WindowStart start) {
    List<SampledEvent> hour = since(all, start.of(Duration.ofHours(1), ChronoUnit.MINUTES));
    List<SampledEvent> day = since(all, start.of(Duration.ofDays(1), ChronoUnit.HOURS));
    List<SampledEvent> week = since(all, start.of(Duration.ofDays(7), ChronoUnit.HOURS));
    List<SampledEvent> month = since(all, start.of(Duration.ofDays(30), ChronoUnit.DAYS));
    DoubleSummaryStatistics weekOrders = prices(week, "buy");
    DoubleSummaryStatistics monthOrders = prices(month, "buy");
    return Arrays.<@Nullable Object>asList(
        prices(hour, "pv").getCount(),
        prices(day, "pv").getCount(),
        prices(week, "pv").getCount(),
        prices(month, "pv").getCount(),
        prices(day, "cart").getCount(),
        prices(week, "cart").getCount(),
        weekOrders.getCount(),
        monthOrders.getCount(),
        weekOrders.getCount() == 0 ? null : weekOrders.getSum(),
        monthOrders.getCount() == 0 ? null : monthOrders.getSum(),
        weekOrders.getCount() == 0 ? null : weekOrders.getAverage(),
        monthOrders.getCount() == 0 ? null : monthOrders.getAverage(),
        week.stream().map(SampledEvent::price).max(Double::compare).orElse(null),
        day.stream().map(SampledEvent::category).distinct().count(),
        week.stream().map(SampledEvent::category).distinct().count(),
        month.stream().map(SampledEvent::time).max(Instant::compareTo).orElse(null));
  }

  static List<SampledEvent> since(List<SampledEvent> all, Instant edge) {
    return all.stream().filter(event -> !event.time().isBefore(edge)).toList();
  }

  static DoubleSummaryStatistics prices(List<SampledEvent> events, String type) {
    return events.stream()
        .filter(event -> event.type().equals(type))
        .mapToDouble(SampledEvent::price)
        .summaryStatistics();
  }

  private static boolean same(@Nullable Object expected, @Nullable Object actual) {
    return (expected instanceof Double want && actual instanceof Double got)
        ? Math.abs(want - got) <= 1e-9 * Math.max(1, Math.abs(want))
        : Objects.equals(expected, actual);
  }

  static SampledEvent parse(RawRecord record) {
    try {
      JsonNode event = JSON.readTree(record.value());
      return new SampledEvent(
          event.get("event_id").asText(),
          event.get("event_type").asText().intern(),
          Instant.ofEpochMilli(event.get("event_time").asLong()),
          event.get("product_id").asText(),
          event.get("category_id").asText(),
          event.get("price").asDouble());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
