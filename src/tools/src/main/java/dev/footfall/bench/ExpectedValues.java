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

/** The features of a sample of users, worked out by brute force, with none of the engine's code. */
final class ExpectedValues {
  private static final ObjectMapper JSON = new ObjectMapper();

  private record Seen(String type, Instant time, String category, double price) {}

  private final Map<String, List<Seen>> sample = new HashMap<>();
  private @Nullable RawRecord last;

  /** About one user in 500, with the busiest and the hot one. */
  static boolean isSampled(String user) {
    return user.hashCode() % 499 == 0 || user.equals("1") || user.equals(Workload.HOT_USER);
  }

  /** Notes the next record. The last must be the newest. */
  void add(RawRecord record) {
    last = record;
    String user = Workload.user(record);
    if (isSampled(user)) {
      sample.computeIfAbsent(user, unused -> new ArrayList<>()).add(parse(record));
    }
  }

  /** Throws unless every sampled user's values are right. Returns how many were compared. */
  int check(Function<String, @Nullable Object @Nullable []> valuesOfUser) {
    Instant now = parse(Objects.requireNonNull(last)).time().plusMillis(1);
    int compared = 0;
    for (Map.Entry<String, List<Seen>> user : sample.entrySet()) {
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

  /** Throws unless the sampled users' events are all stored, and the busiest one's in the index. */
  void checkStored(EventReader stored) {
    sample.forEach(
        (user, events) -> {
          try (Stream<StoredEvent> rows = stored.latest(user, Integer.MAX_VALUE)) {
            if (rows.count() != events.size()) {
              throw new FootfallException("Wrong number of stored events for user " + user);
            }
          }
        });
    for (Seen event : Objects.requireNonNull(sample.get("1")).subList(0, 3)) {
      try (Stream<String> users =
          stored.users(event.type(), LocalDate.ofInstant(event.time(), ZoneOffset.UTC))) {
        if (users.noneMatch("1"::equals)) {
          throw new FootfallException("The index lacks " + event);
        }
      }
    }
  }

  private static List<@Nullable Object> features(List<Seen> all, Instant now) {
    List<Seen> hour = since(all, now, Duration.ofHours(1), ChronoUnit.MINUTES);
    List<Seen> day = since(all, now, Duration.ofDays(1), ChronoUnit.HOURS);
    List<Seen> week = since(all, now, Duration.ofDays(7), ChronoUnit.HOURS);
    List<Seen> month = since(all, now, Duration.ofDays(30), ChronoUnit.DAYS);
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
        week.stream().map(Seen::price).max(Double::compare).orElse(null),
        day.stream().map(Seen::category).distinct().count(),
        week.stream().map(Seen::category).distinct().count(),
        month.stream().map(Seen::time).max(Instant::compareTo).orElse(null));
  }

  private static List<Seen> since(List<Seen> all, Instant now, Duration length, ChronoUnit step) {
    Instant edge = now.minus(length).truncatedTo(step);
    return all.stream().filter(event -> !event.time().isBefore(edge)).toList();
  }

  private static DoubleSummaryStatistics prices(List<Seen> events, String type) {
    return events.stream()
        .filter(event -> event.type().equals(type))
        .mapToDouble(Seen::price)
        .summaryStatistics();
  }

  private static boolean same(@Nullable Object expected, @Nullable Object actual) {
    return (expected instanceof Double want && actual instanceof Double got)
        ? Math.abs(want - got) <= 1e-9 * Math.abs(want)
        : Objects.equals(expected, actual);
  }

  private static Seen parse(RawRecord record) {
    try {
      JsonNode event = JSON.readTree(record.value());
      return new Seen(
          event.get("event_type").asText().intern(),
          Instant.ofEpochMilli(event.get("event_time").asLong()),
          event.get("category_id").asText(),
          event.get("price").asDouble());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
