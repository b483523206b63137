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
import java.util.ArrayList;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Checks the benchmark's results. It computes the features of a sample of users by brute force,
 * without any of the engine's code.
 */
final class ExpectedValues {
  private static final ObjectMapper JSON = new ObjectMapper();

  private record SampledEvent(String type, Instant time, String category, double price) {}

  private final Map<String, List<SampledEvent>> sample = new HashMap<>();
  private @Nullable RawRecord last;

  /**
   * Whether the user is in the sample, which holds about one user in 500, the most active user, and
   * the hot key.
   */
  static boolean isSampled(String user) {
    return user.hashCode() % 499 == 0 || user.equals("1") || user.equals(Workload.HOT_USER);
  }

  /**
   * Records an event of the workload. The last event to be added must be the newest, because it
   * determines the as-of time.
   */
  void add(RawRecord record) {
    last = record;
    String user = Workload.user(record);
    if (isSampled(user)) {
      sample.computeIfAbsent(user, unused -> new ArrayList<>()).add(parse(record));
    }
  }

  /**
   * Throws if any value of a sampled user is wrong, and otherwise returns the number of values
   * compared.
   */
  int check(Function<String, @Nullable Object @Nullable []> valuesOfUser) {
    Instant now = parse(Objects.requireNonNull(last)).time().plusMillis(1);
    int compared = 0;
    for (Map.Entry<String, List<SampledEvent>> user : sample.entrySet()) {
      List<@Nullable Object> expected = features(user.getValue(), now);
      @Nullable Object[] actual = valuesOfUser.apply(user.getKey());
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
            if (rows.count() != events.size()) {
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

  private static List<@Nullable Object> features(List<SampledEvent> all, Instant now) {
    List<SampledEvent> hour = since(all, now, Duration.ofHours(1), ChronoUnit.MINUTES);
    List<SampledEvent> day = since(all, now, Duration.ofDays(1), ChronoUnit.HOURS);
    List<SampledEvent> week = since(all, now, Duration.ofDays(7), ChronoUnit.HOURS);
    List<SampledEvent> month = since(all, now, Duration.ofDays(30), ChronoUnit.DAYS);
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

  private static List<SampledEvent> since(
      List<SampledEvent> all, Instant now, Duration length, ChronoUnit step) {
    Instant edge = now.minus(length).truncatedTo(step);
    return all.stream().filter(event -> !event.time().isBefore(edge)).toList();
  }

  private static DoubleSummaryStatistics prices(List<SampledEvent> events, String type) {
    return events.stream()
        .filter(event -> event.type().equals(type))
        .mapToDouble(SampledEvent::price)
        .summaryStatistics();
  }

  private static boolean same(@Nullable Object expected, @Nullable Object actual) {
    return (expected instanceof Double want && actual instanceof Double got)
        ? Math.abs(want - got) <= 1e-9 * Math.abs(want)
        : Objects.equals(expected, actual);
  }

  private static SampledEvent parse(RawRecord record) {
    try {
      JsonNode event = JSON.readTree(record.value());
      return new SampledEvent(
          event.get("event_type").asText().intern(),
          Instant.ofEpochMilli(event.get("event_time").asLong()),
          event.get("category_id").asText(),
          event.get("price").asDouble());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
