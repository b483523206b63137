package dev.footfall.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.testing.FeatureDriver;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/**
 * Compares random chains of joins with DuckDB. There, each stored view is written over all the keys
 * that can be looked up, so that a key with no events has a row too.
 */
class RequestViewsAgainstDuckDbTest {
  private static final String DUCK_SCHEMA =
      """
      SET threads = 1;
      CREATE TABLE buys (user_id TEXT, event_time TIMESTAMP, item INT, price DECIMAL(6, 2));
      CREATE TABLE product (item INT PRIMARY KEY, parent BIGINT, list DECIMAL(6, 2), doubled AS (list * 2));
      CREATE TABLE req (user_id TEXT, item BIGINT, total DOUBLE);
      CREATE VIEW ids AS SELECT i::INT AS item, 'u' || i AS user_id FROM range(1000) t (i);
      CREATE VIEW users AS SELECT user_id, COUNT(event_time) AS n, SUM(price) AS spend,
        COUNT(*) FILTER (event_time >= TIMESTAMP '2024-01-01 11:00') AS "model:recent"
      FROM ids LEFT JOIN buys USING (user_id) GROUP BY user_id;
      CREATE VIEW pairs AS SELECT user_id, item, COUNT(event_time) AS n
      FROM (SELECT a.user_id, b.item FROM ids a, ids b WHERE a.item < 8 AND b.item < 8) LEFT JOIN buys USING (user_id, item)
      GROUP BY ALL;
      CREATE VIEW prices AS SELECT price, COUNT(*) AS n FROM buys GROUP BY price HAVING COUNT(*) > 1;
      """;

  /** A join, and the columns that it adds: the whole numbers, and the other numbers. */
  private record Lookup(String join, List<String> whole, List<String> others) {}

  private final Random random = new Random(22);

  @Test
  void answersEqualDuckDbs() throws SQLException {
    List<String> queries = Stream.generate(this::query).limit(12).toList();
    FeatureDriver driver =
        FeatureDriver.ofText(
            Checkout.STORED
                + IntStream.range(0, queries.size())
                    .mapToObj(i -> "CREATE VIEW v" + i + " AS " + queries.get(i) + ";\n")
                    .collect(Collectors.joining()));
    try (Connection connection = DriverManager.getConnection("jdbc:duckdb:");
        java.sql.Statement duck = connection.createStatement()) {
      duck.execute(DUCK_SCHEMA);
      store(driver, duck);
      List<Map<String, String>> rows = new ArrayList<>();
      for (int i = 0; i < 40; i++) {
        List<String> row = List.of("u" + random.nextInt(8), id(8), id(8));
        rows.add(Map.of("user_id", row.get(0), "item", row.get(1), "total", row.get(2)));
        duck.execute("INSERT INTO req VALUES " + tuple(row));
      }
      for (int i = 0; i < queries.size(); i++) {
        assertThat(
                driver.request("v" + i, Map.of(), rows).stream().map(row -> numbers(row.values())))
            .as(queries.get(i))
            .containsExactlyElementsOf(answer(duck, queries.get(i)));
      }
    }
  }

  private void store(FeatureDriver driver, java.sql.Statement duck) throws SQLException {
    for (int i = 0; i < 50; i++) {
      String time = "2024-01-01 %d:%02d:00".formatted(10 + random.nextInt(2), random.nextInt(60));
      List<String> buy = List.of("u" + random.nextInt(6), time, id(6), price());
      driver.send("buys", String.join(",", buy));
      duck.execute("INSERT INTO buys VALUES " + tuple(buy));
      String item = String.valueOf(random.nextInt(7));
      if (i % 5 == 0) {
        driver.sendTombstone("product", item);
        duck.execute("DELETE FROM product WHERE item = " + item);
      } else {
        List<String> product = List.of(item, id(8), price());
        driver.send("product", String.join(",", product));
        duck.execute("INSERT OR REPLACE INTO product VALUES " + tuple(product));
      }
    }
    driver.advanceTo("2024-01-01 12:00");
  }

  /** Each join takes its key from the request or from any earlier join. */
  private String query() {
    List<String> whole = new ArrayList<>(List.of("r.item"));
    List<String> others = new ArrayList<>(List.of("r.total"));
    StringBuilder from = new StringBuilder(" FROM req r");
    for (int i = 0; i < 4; i++) {
      String user =
          pick(List.of("r.user_id", "'u' || CAST(MOD(" + pick(whole) + ", 8) AS VARCHAR)"));
      String item = pick(List.of("r.item", "MOD(" + pick(whole) + ", 8)"));
      String number = pick(random.nextBoolean() ? whole : others);
      Lookup lookup =
          pick(
              List.of(
                  new Lookup(
                      "users @ ON @.user_id = " + user,
                      List.of("n", "`model:recent`"),
                      List.of("spend")),
                  new Lookup(
                      "pairs @ ON " + item + " = @.item AND @.user_id = " + user,
                      List.of("n", "item"),
                      List.of()),
                  new Lookup("prices @ ON @.price = " + number, List.of("n"), List.of()),
                  new Lookup(
                      "product @ ON @.item = " + number,
                      List.of("item", "parent"),
                      List.of("list", "doubled"))));
      String alias = "j" + i;
      from.append(" LEFT JOIN ").append(lookup.join().replace("@", alias));
      lookup.whole().forEach(column -> whole.add(alias + "." + column));
      lookup.others().forEach(column -> others.add(alias + "." + column));
    }
    return "SELECT %s AS a, %s AS b, %s AS c, COALESCE(%s, -1) + %s AS d%s"
        .formatted(
            whole.get(whole.size() - 1),
            pick(whole),
            pick(others),
            pick(whole),
            pick(others),
            from);
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  /** Returns a small number, or now and then the empty text that stands for NULL. */
  private String id(int bound) {
    return random.nextInt(10) == 0 ? "" : String.valueOf(random.nextInt(bound));
  }

  private String price() {
    return String.valueOf(random.nextInt(24) / 4.0);
  }

  private static String tuple(List<String> cells) {
    return cells.stream()
        .map(cell -> cell.isEmpty() ? "NULL" : SqlText.literal(cell))
        .collect(Collectors.joining(", ", "(", ")"));
  }

  private static List<List<String>> answer(java.sql.Statement duck, String query)
      throws SQLException {
    List<List<String>> rows = new ArrayList<>();
    try (ResultSet result = duck.executeQuery(query.replace('`', '"') + " ORDER BY r.rowid")) {
      while (result.next()) {
        List<@Nullable Object> row = new ArrayList<>();
        for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
          row.add(result.getObject(i));
        }
        rows.add(numbers(row));
      }
    }
    return rows;
  }

  /** The two engines give numbers different types. Quarters are exact in all of them. */
  private static List<String> numbers(Collection<@Nullable Object> row) {
    return row.stream()
        .map(
            value -> value instanceof Number number ? String.valueOf(number.doubleValue()) : "NULL")
        .toList();
  }
}
