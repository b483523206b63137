package dev.footfall.window;

import static dev.footfall.window.RandomDefinitions.pick;
import static java.util.stream.Collectors.joining;

import dev.footfall.window.RandomDefinitions.Spelling;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.regex.Pattern;

/**
 * A random view over a UNION ALL of several tables. Each part has a constant column {@code kind}.
 *
 * @param union a query with the columns of {@link RandomDefinitions#COLUMNS} and {@code kind}. It
 *     has placeholders where the two dialects differ.
 * @param where the view's own condition
 * @param placement where the union stands in the file
 */
record RandomUnion(
    List<RandomTable> tables,
    String union,
    String where,
    Placement placement,
    RandomDefinitions view) {
  enum Placement {
    WITH,
    SUBQUERY,
    TEMPORARY_VIEW
  }

  private static final int FEATURES = 12;
  private static final List<String> TABLES = List.of("clicks", "buy", "refunds", "visits");
  private static final List<String> COLLECTIONS = List.of("tags", "goods", "stock");
  private static final Pattern UNNEST = Pattern.compile("<unnest (\\w+)\\.(\\w+)>");
  private static final Pattern NO_COLLECTION = Pattern.compile("<null (\\w+)>");

  private static final List<String> PICKING =
      List.of(
          "kind = 'a'",
          "kind = 'bb'",
          "kind <> 'a' AND n > 0",
          "kind IN ('a', 'ccc')",
          "kind = 'bb' OR price > 20",
          "event_type = 'clicks'",
          "event_type = 'buy' AND kind <> 'bb'",
          "item IS NULL");

  static RandomUnion of(Random random) {
    List<RandomTable> tables = new ArrayList<>();
    for (String name : TABLES.subList(0, 2 + random.nextInt(3))) {
      tables.add(
          !tables.isEmpty() && random.nextInt(3) == 0
              ? pick(tables, random).named(name)
              : RandomTable.of(name, tables.isEmpty(), random));
    }
    String above = random.nextInt(3) == 0 ? pick(COLLECTIONS, random) : "";
    List<String> parts = new ArrayList<>();
    for (int i = 0, count = tables.size() + random.nextInt(3); i < count; i++) {
      RandomTable table = i < tables.size() ? tables.get(i) : pick(tables, random);
      parts.add(part(table, "abcdef".substring(i, i + 1).repeat(1 + i), above, random));
    }
    if (random.nextInt(4) == 0) {
      parts.add(pick(parts, random));
    }
    String union = combine(parts, random);
    if (!above.isEmpty()) {
      union =
          "SELECT u.user_id, u.event_type, u.event_time, x.item, %s AS n, u.price, u.score, u.kind FROM (%s) u %s"
              .formatted(
                  above.equals("tags") ? "u.n" : "x.n + u.n", union, join("u", above, random));
    }
    return new RandomUnion(
        tables,
        union,
        random.nextInt(3) == 0 ? pick(PICKING, random) : "TRUE",
        pick(List.of(Placement.values()), random),
        RandomDefinitions.some(FEATURES, PICKING, random));
  }

  String file() {
    String query =
        NO_COLLECTION
            .matcher(UNNEST.matcher(union).replaceAll("UNNEST($1.$2)"))
            .replaceAll(
                found ->
                    "CAST(NULL AS " + RandomTable.COLLECTIONS.get(found.group(1)).ours() + ")");
    String statements =
        switch (placement) {
          case WITH -> "CREATE VIEW v AS WITH b AS (%s)\nSELECT user_id, %s FROM b";
          case SUBQUERY -> "CREATE VIEW v AS SELECT user_id, %2$s FROM (%1$s)";
          case TEMPORARY_VIEW ->
              "CREATE TEMPORARY VIEW b AS %s;\nCREATE VIEW v AS SELECT user_id, %s FROM b";
        };
    return "SET 'table.local-time-zone' = '%s';\n%s%s WHERE %s GROUP BY user_id;"
        .formatted(
            view.zone(),
            tables.stream().map(table -> table.declaration().ours()).collect(joining()),
            statements.formatted(query, view.selectList()),
            where);
  }

  /** Returns the statements that make DuckDB's {@code behavior} a view of the tables. */
  String duckSchema() {
    String joined =
        UNNEST
            .matcher(union)
            .replaceAll(
                found ->
                    found.group(2).equals("stock")
                        ? "LATERAL (SELECT UNNEST(map_keys($1.$2)), UNNEST(map_values($1.$2)))"
                        : "LATERAL (SELECT UNNEST($1.$2, recursive := true))");
    return "%s DROP TABLE behavior; CREATE VIEW behavior AS SELECT * FROM (%s) WHERE %s"
        .formatted(
            tables.stream().map(RandomTable::declaration).map(Spelling::duck).collect(joining()),
            NO_COLLECTION
                .matcher(joined)
                .replaceAll(found -> "NULL::" + RandomTable.COLLECTIONS.get(found.group(1)).duck()),
            where);
  }

  /** Returns one SELECT, which also has the column {@code above} unless that is empty. */
  private static String part(RandomTable table, String kind, String above, Random random) {
    String below = !table.csv() && random.nextInt(3) == 0 ? pick(COLLECTIONS, random) : "";
    String item = below.isEmpty() ? "t.item" + table.suffix() : "x.item";
    String n = below.isEmpty() || below.equals("tags") ? "t.n" + table.suffix() : "x.n";
    List<String> columns = new ArrayList<>();
    columns.add("t.user_id");
    columns.add(pick(List.of("t.event_type", "t.event_type", "'pv' AS event_type"), random));
    columns.add("t.event_time");
    columns.add(
        pick(List.of(item, item, item, "'same'", "CAST(NULL AS STRING)"), random) + " AS item");
    columns.add(pick(List.of(n, n, n, n + " * " + n, "1", "CAST(NULL AS INT)"), random) + " AS n");
    String price = "t.price" + table.suffix();
    columns.add(
        pick(List.of(price, price, price, "CAST(NULL AS DECIMAL(6, 2))"), random) + " AS price");
    String score = "t.score" + table.suffix();
    columns.add(
        pick(List.of(score, score, "-" + score, "CAST(NULL AS DOUBLE)"), random) + " AS score");
    columns.add("'" + kind + "' AS kind");
    if (!above.isEmpty()) {
      columns.add((table.csv() ? "<null " + above + ">" : "t." + above) + " AS " + above);
    }
    return "SELECT %s FROM %s t %s %s"
        .formatted(
            String.join(", ", columns),
            table.name(),
            below.isEmpty() ? "" : join("t", below, random),
            pick(List.of("", "", "WHERE " + n + " > 0", "WHERE t.event_type <> 'buy'"), random));
  }

  private static String join(String alias, String collection, Random random) {
    String unnest =
        "<unnest %s.%s> AS x (%s)"
            .formatted(alias, collection, collection.equals("tags") ? "item" : "item, n");
    return pick(
        List.of("CROSS JOIN " + unnest, ", " + unnest, "LEFT JOIN " + unnest + " ON TRUE"), random);
  }

  private static String combine(List<String> parts, Random random) {
    if (parts.size() == 1) {
      return parts.get(0);
    }
    int first = 1 + random.nextInt(parts.size() - 1);
    return nest(combine(parts.subList(0, first), random), random)
        + "\nUNION ALL "
        + nest(combine(parts.subList(first, parts.size()), random), random);
  }

  private static String nest(String query, Random random) {
    return switch (random.nextInt(6)) {
      case 0 -> "(" + query + ")";
      case 1 ->
          "SELECT * FROM ("
              + query
              + ") WHERE "
              + pick(List.of("kind <> 'ccc'", "n IS NOT NULL"), random);
      default -> query;
    };
  }
}
