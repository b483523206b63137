package dev.footfall.stats;

import static dev.footfall.stats.MemoryTable.NOW;
import static dev.footfall.stats.MemoryTable.drifted;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.footfall.event.RawRecord;
import dev.footfall.schema.Column;
import dev.footfall.traffic.Traffic;
import dev.footfall.value.ValueType;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Compares today with yesterday in a generated shop, with and without prices in cents. */
class ShopDriftTest {
  private static final Duration DAY = Duration.ofDays(1);
  private static final Map<String, List<Event>> EVENTS = new HashMap<>();
  private static MemoryTable yesterday;

  private record Event(Instant time, boolean buy, String category, double price) {}

  @BeforeAll
  static void generate() throws IOException {
    ObjectMapper json = new ObjectMapper();
    Iterator<RawRecord> records =
        new Traffic(1, 12_000, Traffic.Style.CLEAN).history(600_000, Duration.ofDays(32), NOW);
    while (records.hasNext()) {
      JsonNode event = json.readTree(records.next().value());
      EVENTS
          .computeIfAbsent(event.get("user_id").asText(), user -> new ArrayList<>())
          .add(
              new Event(
                  Instant.ofEpochMilli(event.get("event_time").asLong()),
                  event.get("event_type").asText().equals("buy"),
                  event.get("category_id").asText(),
                  event.get("price").asDouble()));
    }
    yesterday = profiles(NOW.minus(DAY), NOW);
  }

  @Test
  void aHealthyDayIsNotFlaggedAtAnySampleSize() {
    MemoryTable today = profiles(NOW, NOW);
    assertThat(drifted(today.against(yesterday.summary()))).isEmpty();
    for (int rows : List.of(40, 150, 1_000)) {
      for (int seed = 0; seed < 5; seed++) {
        Summary baseline = Summary.of(yesterday.sample(rows, seed), null);
        assertThat(drifted(MemoryTable.report(today.sample(1_000, ~seed), baseline)))
            .as("%d rows, seed %d", rows, seed)
            .isEmpty();
      }
    }
  }

  @Test
  void centsAreFlaggedInPricesAloneWhileTheIndexIsStillLow() {
    Instant fault = NOW.minus(Duration.ofHours(6));
    ViewReport report = profiles(NOW, fault).against(yesterday.summary());

    assertThat((double) buyersSince(fault) / buyersSince(NOW.minus(Duration.ofDays(30))))
        .isLessThan(0.03);
    assertThat(drifted(report))
        .containsExactly("spend_30d", "spend_or_zero_30d", "avg_price_30d", "max_price_30d");
    assertThat(report.features()).allMatch(feature -> feature.drift().psi() < 0.1);
  }

  private static long buyersSince(Instant time) {
    return EVENTS.values().stream()
        .filter(events -> events.stream().anyMatch(it -> it.buy() && !it.time().isBefore(time)))
        .count();
  }

  private static MemoryTable profiles(Instant asOf, Instant centsFrom) {
    MemoryTable table =
        new MemoryTable(
            List.of("user_id"),
            new Column("events_1h", ValueType.BIGINT),
            new Column("events_30d", ValueType.BIGINT),
            new Column("orders_30d", ValueType.BIGINT),
            new Column("last_category", ValueType.STRING),
            new Column("spend_30d", ValueType.DOUBLE),
            new Column("spend_or_zero_30d", ValueType.DOUBLE),
            new Column("avg_price_30d", ValueType.DOUBLE),
            new Column("max_price_30d", ValueType.DOUBLE),
            new Column("last_seen_at", ValueType.INSTANT));
    Instant start = asOf.minus(Duration.ofDays(30));
    EVENTS.forEach(
        (user, all) -> {
          List<Event> events =
              all.stream()
                  .filter(it -> it.time().isAfter(start) && it.time().isBefore(asOf))
                  .toList();
          DoubleSummaryStatistics prices =
              events.stream()
                  .filter(Event::buy)
                  .mapToDouble(it -> it.price() * (it.time().isBefore(centsFrom) ? 1 : 100))
                  .summaryStatistics();
          boolean bought = prices.getCount() > 0;
          Event last = events.isEmpty() ? null : events.get(events.size() - 1);
          table.put(
              List.of(user),
              events.stream().filter(it -> it.time().isAfter(asOf.minusSeconds(3_600))).count(),
              (long) events.size(),
              prices.getCount(),
              last == null ? null : last.category(),
              bought ? prices.getSum() : null,
              prices.getSum(),
              bought ? prices.getAverage() : null,
              bought ? prices.getMax() : null,
              last == null ? null : last.time());
        });
    return table;
  }
}
