package dev.footfall.window;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A random view, as Footfall and as DuckDB spell it. The two differ only where DuckDB lacks a
 * function or has another result type.
 */
record RandomDefinitions(String zone, List<Spelling> features) {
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
          Spelling.same("COALESCE(SUM(n) #, 0) - 2 * COUNT(*) #"));

  /** A view that has each aggregate once. */
  static RandomDefinitions of(Random random) {
    List<Spelling> features = new ArrayList<>();
    for (Spelling aggregate : AGGREGATES) {
      String filter = "FILTER (WHERE (" + pick(CONDITIONS, random) + ")" + bounds(random) + ")";
      features.add(
          new Spelling(
              aggregate.ours().replace("#", filter), aggregate.duck().replace("#", filter)));
    }
    return new RandomDefinitions(pick(ZONES, random), features);
  }

  String file() {
    return """
        SET 'table.local-time-zone' = '%s';
        CREATE TABLE behavior (%s) WITH ('connector' = 'footfall', 'topic' = 't', 'format' = 'json');
        CREATE VIEW user_profile AS SELECT user_id, %s FROM behavior GROUP BY user_id;
        """
        .formatted(
            zone,
            COLUMNS,
            IntStream.range(0, features.size())
                .mapToObj(i -> features.get(i).ours() + " AS f" + i)
                .collect(Collectors.joining(",\n")));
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
