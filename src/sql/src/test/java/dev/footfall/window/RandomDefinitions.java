package dev.footfall.window;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A random view, written both in Footfall's SQL and in DuckDB's. The two differ only where DuckDB
 * lacks a function or has another result type.
 *
 * @param rows what the view groups, which has the columns of the table {@code behavior}. For
 *     DuckDB, it also has the as-of time {@code t}.
 * @param having a HAVING clause, or nothing
 */
record RandomDefinitions(String zone, List<Spelling> features, Spelling rows, String having) {
  static final String COLUMNS =
      "user_id STRING, event_type STRING, event_time TIMESTAMP_LTZ(3), item STRING, n INT,"
          + " price DECIMAL(12, 2), score DOUBLE";

  /** In both texts, # stands for the FILTER clause. */
  record Spelling(String ours, String duck) {
    static Spelling same(String text) {
      return new Spelling(text, text);
    }
  }

  private static final List<String> ZONES =
      List.of("UTC", "Asia/Shanghai", "Europe/London", "America/St_Johns", "Australia/Lord_Howe");
  private static final List<String> EDGES =
      List.of(
          "AGO('90m')",
          "AGO('2d')",
          "AGO('1h', '1m')",
          "AGO('50m', '15m')",
          "AGO('30h', '1h')",
          "AGO('3d', '6h')",
          "AGO('1d', '1d')",
          "AGO('4d', '1d')",
          "TODAY()",
          "NOW() - INTERVAL '5' HOUR");
  private static final List<String> CONDITIONS =
      List.of("TRUE", "TRUE", "event_type = 'buy'", "event_type <> 'buy' OR n > 3", "price > 20");
  private static final List<Spelling> AGGREGATES =
      List.of(
          Spelling.same("COUNT(*) #"),
          Spelling.same("COUNT(price) #"),
          Spelling.same("COUNT(DISTINCT item) #"),
          Spelling.same("COUNT(DISTINCT n) #"),
          Spelling.same("SUM(n) #"),
          Spelling.same("SUM(DISTINCT n) #"),
          Spelling.same("AVG(DISTINCT price) #"),
          new Spelling("COUNT(DISTINCT item, n) #", "COUNT(DISTINCT item || '|' || n) #"),
          Spelling.same("SUM(price * n) #"),
          Spelling.same("SUM(score) #"),
          Spelling.same("AVG(score) #"),
          new Spelling("AVG(n) #", "trunc(AVG(n) #)"),
          Spelling.same("AVG(price) #"),
          Spelling.same("MIN(item) #"),
          Spelling.same("MAX(item) #"),
          Spelling.same("MIN(score) #"),
          Spelling.same("MAX(price) #"),
          Spelling.same("MIN(n) #"),
          Spelling.same("MAX(event_time) #"),
          Spelling.same("COALESCE(SUM(n) #, 0) - 2 * COUNT(*) #"),
          Spelling.same("VAR_POP(score) #"),
          Spelling.same("VAR_SAMP(price) #"),
          Spelling.same("STDDEV_POP(price) #"),
          Spelling.same("STDDEV_SAMP(score) #"),
          new Spelling("SKEWNESS(score) #", "nullif(SKEWNESS(score) #, 'NaN')"),
          Spelling.same("KURTOSIS(score) #"),
          new Spelling("MEDIAN(n) #", "MEDIAN(n::DOUBLE) #"),
          Spelling.same("MEDIAN(score) #"),
          new Spelling("PERCENTILE(price, 0.9) #", "quantile_cont(price::DOUBLE, 0.9) #"),
          sequence(
              "MAX_BY(item, n)",
              "CASE WHEN n IS NOT NULL THEN item END",
              "n DESC, item DESC",
              "[1]"),
          sequence(
              "MAX_BY(item, n, 3)",
              "CASE WHEN n IS NOT NULL THEN item END",
              "n DESC, item DESC",
              "[:3]"),
          sequence("MIN_BY(n, item)", "CASE WHEN item IS NOT NULL THEN n END", "item, n", "[1]"),
          sequence(
              "MIN_BY(n, item, 2)", "CASE WHEN item IS NOT NULL THEN n END", "item, n", "[:2]"),
          new Spelling(
              "TOP_KEYS(SUM_BY(item, n) #, 3)",
              "[e.k FOR e IN list_sort([{c: -h.value, k: h.key} FOR h IN map_entries(sums_by(list({k: item, x: n}) #))])][:3]"),
          session("EVENTS", "coalesce(len(@), 0)"),
          session("SECONDS", "(list_max(@) - list_min(@)) // 1000"),
          session("START", "instant(list_min(@))"),
          sequence("FIRST_VALUE(item)", "item", "event_time, item", "[1]"),
          sequence("FIRST_N(n, 4)", "n", "event_time, n", "[:4]"),
          sequence("LAST_VALUE(price)", "price", "event_time DESC, price DESC", "[1]"),
          sequence("LAST_N(item, 5)", "item", "event_time DESC, item DESC", "[:5]"),
          sequence("LARGEST_N(n, 3)", "n", "n DESC", "[:3]"),
          sequence("SMALLEST_N(score, 3)", "score", "score", "[:3]"),
          new Spelling(
              "LAST_N(CAST(ROW(event_type, n) AS ROW<t STRING, n INT>), 3) #",
              "(list({t: event_type, n: n} ORDER BY event_time DESC, event_type DESC, n DESC NULLS LAST) #)[:3]"),
          new Spelling(
              "LAST_N_DISTINCT(item, 6) #",
              "first_copies(present(list(item ORDER BY event_time DESC, item DESC) #))[:6]"),
          new Spelling(
              "MOST_FREQUENT(n, 3) #",
              "[e.n FOR e IN list_sort([{c: -h.value::INT, n: h.key} FOR h IN map_entries(histogram(n) #)])][:3]"),
          new Spelling("VALUE_COUNTS(item) #", "histogram(item) #"),
          new Spelling("SUM_BY(item, score) #", "sums_by(list({k: item, x: score}) #)"),
          new Spelling(
              "SESSION_COUNT(event_time, '30m') #",
              "sessions(present(list(epoch_ms(event_time) ORDER BY event_time) #), 1800000)"),
          decayed("7h", "1h"),
          decayed("2d", "1d"),
          // With so few values, the sketches are still exact.
          new Spelling("APPROX_COUNT_DISTINCT(item) #", "COUNT(DISTINCT item) #"),
          new Spelling(
              "APPROX_PERCENTILE(CASE WHEN n = 1 THEN score END, 0.75) #",
              "quantile_disc(CASE WHEN n = 1 THEN score END, 0.75::DOUBLE) #"));

  private static Spelling sequence(String ours, String value, String order, String cut) {
    return new Spelling(ours + " #", "present(list(" + value + " ORDER BY " + order + ") #)" + cut);
  }

  /** In DuckDB's text, @ stands for the times of the current session's events. */
  private static Spelling session(String what, String duck) {
    return new Spelling(
        "CURRENT_SESSION_" + what + "(event_time, '5h') #",
        duck.replace(
            "@",
            "current_session(present(list(epoch_ms(event_time) ORDER BY event_time) #), epoch_ms(t), span('5h'))"));
  }

  private static Spelling decayed(String halfLife, String step) {
    return new Spelling(
        "DECAYED_SUM(n, '%s', '%s') #".formatted(halfLife, step),
        "SUM(n * pow(0.5, (epoch_ms(AGO('0d', '%2$s')) - epoch_ms(AGO(event_time, '0d', '%2$s'))) / span('%1$s'))) #"
            .formatted(halfLife, step));
  }

  /** A view that has each aggregate once. */
  static RandomDefinitions of(Random random) {
    return of(AGGREGATES, CONDITIONS, random);
  }

  /**
   * A view that counts its rows, and has some of the aggregates. Higher moments are left out,
   * because DuckDB's are noise if UNNEST repeats one value.
   */
  static RandomDefinitions some(int count, List<String> moreConditions, Random random) {
    List<Spelling> aggregates = new ArrayList<>(AGGREGATES);
    aggregates.removeIf(aggregate -> aggregate.ours().matches("(SKEWNESS|KURTOSIS).*"));
    Collections.shuffle(aggregates, random);
    aggregates.add(0, Spelling.same("COUNT(*)"));
    List<String> conditions = new ArrayList<>(CONDITIONS);
    conditions.addAll(moreConditions);
    return of(aggregates.subList(0, count), conditions, random);
  }

  /** A view that counts the rows of a subquery, and has some of the exact aggregates. */
  static RandomDefinitions over(Spelling rows, int count, Random random) {
    List<Spelling> aggregates = new ArrayList<>(AGGREGATES);
    aggregates.removeIf(aggregate -> aggregate.ours().startsWith("APPROX"));
    Collections.shuffle(aggregates, random);
    aggregates.add(0, Spelling.same("COUNT(*)"));
    RandomDefinitions plain = of(aggregates.subList(0, count), CONDITIONS, random);
    return new RandomDefinitions(plain.zone, plain.features, rows, "");
  }

  RandomDefinitions having(String condition) {
    return new RandomDefinitions(zone, features, rows, "HAVING " + condition);
  }

  RandomDefinitions only(Predicate<Integer> indexes) {
    return new RandomDefinitions(
        zone,
        IntStream.range(0, features.size()).filter(indexes::test).mapToObj(features::get).toList(),
        rows,
        having);
  }

  static String condition(Random random) {
    return "(" + pick(CONDITIONS, random) + ")" + bounds(random);
  }

  private static RandomDefinitions of(
      List<Spelling> aggregates, List<String> conditions, Random random) {
    List<Spelling> features = new ArrayList<>();
    for (Spelling aggregate : aggregates) {
      String bounds = bounds(random);
      if (aggregate.ours().startsWith("DECAYED_SUM")) {
        bounds += " AND event_time >= AGO('4d', '1h')";
      }
      String filter = "FILTER (WHERE (" + pick(conditions, random) + ")" + bounds + ")";
      features.add(
          new Spelling(
              aggregate.ours().replace("#", filter), aggregate.duck().replace("#", filter)));
    }
    return new RandomDefinitions(pick(ZONES, random), features, Spelling.same("behavior"), "");
  }

  String file() {
    return """
        SET 'table.local-time-zone' = '%s';
        CREATE TABLE behavior (%s) WITH ('connector' = 'footfall', 'topic' = 't', 'format' = 'json');
        CREATE VIEW user_profile AS SELECT user_id, %s FROM %s GROUP BY user_id %s;
        """
        .formatted(zone, COLUMNS, selectList(), rows.ours(), having);
  }

  String selectList() {
    return IntStream.range(0, features.size())
        .mapToObj(i -> features.get(i).ours() + " AS f" + i)
        .collect(Collectors.joining(",\n"));
  }

  private static String bounds(Random random) {
    String lower =
        " AND event_time " + pick(List.of(">=", ">"), random) + " " + pick(EDGES, random);
    String upper =
        " AND event_time " + pick(List.of("<", "<="), random) + " " + pick(EDGES, random);
    return switch (random.nextInt(10)) {
      case 0 -> "";
      case 1 -> upper;
      case 2, 3 -> lower + upper;
      case 4 -> " AND event_time BETWEEN AGO('3d', '1d') AND " + pick(EDGES, random);
      case 5 -> lower + " AND " + pick(EDGES, random) + " <= event_time";
      default -> lower;
    };
  }

  static <T> T pick(List<T> choices, Random random) {
    return choices.get(random.nextInt(choices.size()));
  }
}
