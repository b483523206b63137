package dev.footfall.lifecycle;

import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * The features that a story may define. Each has its SQL, and computes its expected value in plain
 * Java. The time zone is UTC.
 */
enum StoryFeature {
  N("COUNT(*)"),
  N_24H("COUNT(*) FILTER (WHERE event_time >= AGO('24h'))"),
  BUYS_7D("COUNT(*) FILTER (WHERE event_type = 'buy' AND event_time >= AGO('7d', '1d'))"),
  SPEND("SUM(amount)"),
  SPEND_30D("SUM(amount) FILTER (WHERE event_time >= AGO('30d', '1d'))"),
  LOAD_KG("SUM(weight)"),
  CODES("COUNT(DISTINCT code)"),
  LAST_SEEN("MAX(event_time)"),
  /**
   * A feature that is added only at the end of a story, to test filling. It shares no state with
   * other features, and every event changes it.
   */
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

  /** Returns the expected value over a key's sales, formatted as {@link Rows#fields} formats it. */
  String value(List<Sale> sales, ParsingOptions parsing, Instant asOf) {
    Instant today = asOf.truncatedTo(ChronoUnit.DAYS);
    return switch (this) {
      case N -> count(sales.stream());
      case N_24H -> count(since(sales, asOf, 1));
      case BUYS_7D -> count(since(sales, today, 7).filter(sale -> sale.type().equals("buy")));
      case SPEND -> sum(sales.stream().map(parsing::amount));
      case SPEND_30D -> sum(since(sales, today, 30).map(parsing::amount));
      case LOAD_KG -> sum(sales.stream().map(parsing::weight));
      case CODES -> count(sales.stream().map(parsing::code).distinct());
      case LAST_SEEN ->
          sales.stream()
              .map(Sale::time)
              .max(Instant::compareTo)
              .map(Instant::toString)
              .orElse("null");
      case FILLED ->
          sum(sales.stream().map(sale -> parsing.amount(sale).add(parsing.weight(sale))));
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
