package dev.footfall.lifecycle;

import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** The features that a story may define, each with its answer in plain Java. The zone is UTC. */
enum StoryFeature {
  N("COUNT(*)"),
  N_24H("COUNT(*) FILTER (WHERE event_time >= AGO('24h'))"),
  BUYS_7D("COUNT(*) FILTER (WHERE event_type = 'buy' AND event_time >= AGO('7d', '1d'))"),
  SPEND("SUM(amount)"),
  SPEND_30D("SUM(amount) FILTER (WHERE event_time >= AGO('30d', '1d'))"),
  LOAD_KG("SUM(weight)"),
  CODES("COUNT(DISTINCT code)"),
  LAST_SEEN("MAX(event_time)"),
  /** Added only at a story's end. It shares no state, and every event changes it. */
  FILLED("SUM(amount + weight)");

  private final String sql;

  StoryFeature(String sql) {
    this.sql = sql;
  }

  String column() {
    return name().toLowerCase(Locale.ROOT);
  }

  String definition() {
    return sql + " AS " + column();
  }

  /** The value over a key's sales, as {@link Rows#fields} would give it. */
  String value(List<Sale> sales, Reading reading, Instant asOf) {
    Instant today = asOf.truncatedTo(ChronoUnit.DAYS);
    return switch (this) {
      case N -> count(sales.stream());
      case N_24H -> count(since(sales, asOf, 1));
      case BUYS_7D -> count(since(sales, today, 7).filter(sale -> sale.type().equals("buy")));
      case SPEND -> sum(sales.stream().map(reading::amount));
      case SPEND_30D -> sum(since(sales, today, 30).map(reading::amount));
      case LOAD_KG -> sum(sales.stream().map(reading::weight));
      case CODES -> count(sales.stream().map(reading::code).distinct());
      case LAST_SEEN ->
          sales.stream()
              .map(Sale::time)
              .max(Instant::compareTo)
              .map(Instant::toString)
              .orElse("null");
      case FILLED ->
          sum(sales.stream().map(sale -> reading.amount(sale).add(reading.weight(sale))));
    };
  }

  private static Stream<Sale> since(List<Sale> sales, Instant end, int days) {
    return sales.stream().filter(sale -> !sale.time().isBefore(end.minus(Duration.ofDays(days))));
  }

  private static String count(Stream<?> values) {
    return Long.toString(values.count());
  }

  private static String sum(Stream<BigDecimal> values) {
    return values.reduce(BigDecimal::add).map(Rows::text).orElse("null");
  }
}
