package dev.footfall.window;

import static dev.footfall.window.RandomDefinitions.pick;

import dev.footfall.window.RandomDefinitions.Spelling;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;

/**
 * Random subqueries that rank or group the table {@code behavior}. Each has the table's columns, so
 * they can stand on one another, and any random view can stand on them.
 */
final class RandomNesting {
  private static final List<String> COLUMNS = List.of("event_type", "item", "n", "price", "score");

  /** For each column, aggregates that can give it. In each, # stands for a FILTER clause. */
  private static final Map<String, List<Spelling>> AGGREGATES =
      Map.of(
          "event_type",
              List.of(
                  Spelling.same("MIN(event_type)"),
                  new Spelling(
                      "LAST_VALUE(event_type) #",
                      "first(event_type ORDER BY event_time DESC, event_type DESC) FILTER (WHERE event_type IS NOT NULL AND #)")),
          "item", List.of(Spelling.same("MAX(item) #"), Spelling.same("MIN(item)")),
          "n",
              Stream.of("COUNT(*) #", "SUM(n) #", "COUNT(DISTINCT item) #", "MAX(n) # - COUNT(*)")
                  .map(call -> Spelling.same("CAST(" + call + " AS INT)"))
                  .toList(),
          "price",
              Stream.of("SUM(price) #", "MAX(price) #")
                  .map(call -> Spelling.same("CAST(" + call + " AS DECIMAL(12, 2))"))
                  .toList(),
          "score",
              Stream.of("SUM(score) #", "MIN(score) #", "MEDIAN(score) #")
                  .map(Spelling::same)
                  .toList());

  private static final Spelling TABLE = Spelling.same("behavior");

  private RandomNesting() {}

  /** One or two inner groupings. */
  static Spelling groups(Random random) {
    return random.nextInt(3) > 0
        ? grouped(TABLE, pick(List.of("item", "n", "item, event_type"), random), random)
        : grouped(
            grouped(TABLE, "item, event_type", random),
            pick(List.of("item", "event_type"), random),
            random);
  }

  /** The newest rows of each user, which may be grouped, or the newest rows of each inner group. */
  static Spelling newestRows(Random random) {
    return switch (random.nextInt(5)) {
      case 0 -> grouped(ranked("user_id", random), "item", random);
      case 1 -> grouped(ranked("user_id, event_type", random), "event_type", random);
      default -> ranked("user_id", random);
    };
  }

  /**
   * Returns the view with bounds on the row number in some of its filters, if it reads ranked rows.
   */
  static RandomDefinitions withRowBounds(RandomDefinitions view, Random random) {
    if (!view.rows().ours().endsWith("ranked")) {
      return view;
    }
    List<Spelling> features = new ArrayList<>();
    for (Spelling feature : view.features()) {
      String filter =
          "FILTER (WHERE "
              + pick(
                  List.of(
                      "",
                      "",
                      "rn <= 3 AND ",
                      "rn = 2 AND ",
                      "8 > rn AND ",
                      "rn BETWEEN 4 AND 15 AND ",
                      "rn > 5 AND "),
                  random);
      features.add(
          new Spelling(
              feature.ours().replace("FILTER (WHERE ", filter),
              feature.duck().replace("FILTER (WHERE ", filter)));
    }
    return new RandomDefinitions(view.zone(), features, view.rows(), view.having());
  }

  private static Spelling grouped(Spelling rows, String keys, Random random) {
    StringBuilder ours = new StringBuilder();
    StringBuilder duck = new StringBuilder();
    for (String column : COLUMNS) {
      if (!List.of(keys.split(", ")).contains(column)) {
        Spelling aggregate = pick(AGGREGATES.get(column), random);
        String condition = random.nextBoolean() ? "TRUE" : RandomDefinitions.condition(random);
        String filter = "FILTER (WHERE " + condition + ")";
        ours.append(", ")
            .append(aggregate.ours().replace("#", filter))
            .append(" AS ")
            .append(column);
        duck.append(", ")
            .append(aggregate.duck().replace("#)", condition + ")").replace("#", filter))
            .append(" AS ")
            .append(column);
      }
    }
    String where =
        random.nextBoolean()
            ? "event_time >= AGO('3d', '6h')"
            : RandomDefinitions.condition(random);
    String having =
        pick(
            List.of("", "", "HAVING COUNT(*) > 1", "HAVING MAX(x.event_time) >= AGO('2d')"),
            random);
    String above =
        pick(List.of("TRUE", "TRUE", "n IS NULL OR n < 9", "event_time < AGO('1h', '1m')"), random);
    String query =
        "(SELECT * FROM (SELECT user_id, %s, %s(event_time) AS event_time%%s FROM (SELECT * FROM %%s) x WHERE %s GROUP BY user_id, %1$s%%s %s) g WHERE %s) grouped"
            .formatted(keys, pick(List.of("MIN", "MAX"), random), where, having, above);
    return new Spelling(
        query.formatted(ours, rows.ours(), ""), query.formatted(duck + ", t", rows.duck(), ", t"));
  }

  /** The order names every column, so that only equal rows tie. */
  private static Spelling ranked(String partition, Random random) {
    List<String> columns = new ArrayList<>(COLUMNS);
    Collections.shuffle(columns, random);
    StringBuilder ours = new StringBuilder();
    StringBuilder duck = new StringBuilder();
    for (String column : columns) {
      Spelling order =
          pick(
              List.of(
                  new Spelling("", " NULLS FIRST"),
                  new Spelling(" DESC", " DESC NULLS LAST"),
                  Spelling.same(" NULLS LAST"),
                  Spelling.same(" DESC NULLS FIRST")),
              random);
      ours.append(", ").append(column).append(order.ours());
      duck.append(", ").append(column).append(order.duck());
    }
    String query =
        "(SELECT * FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY %s ORDER BY event_time DESC%%s) AS rn FROM behavior WHERE %s) r WHERE rn <= %d%s) ranked"
            .formatted(
                partition,
                RandomDefinitions.condition(random),
                pick(List.of(1, 7, 20, 60, 10_000), random),
                pick(List.of("", "", " AND event_type = 'pv'"), random));
    return new Spelling(query.formatted(ours), query.formatted(duck));
  }
}
