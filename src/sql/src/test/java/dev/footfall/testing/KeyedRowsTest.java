package dev.footfall.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests keyed tables and joins by example. In the texts, @ stands for the AS OF. */
class KeyedRowsTest {
  private static final String TABLES =
      """
      CREATE TABLE clicks (user_id STRING, event_time TIMESTAMP_LTZ(3), sku STRING)
        WITH ('connector' = 'footfall', 'topic' = 'clicks', 'format' = 'json');
      CREATE TABLE orders (id INT PRIMARY KEY NOT ENFORCED, user_id STRING, total INT, parts ARRAY<INT>, event_time TIMESTAMP_LTZ(3))
        WITH ('connector' = 'footfall', 'topic' = 'orders', 'format' = 'json');
      CREATE TABLE product (sku STRING PRIMARY KEY NOT ENFORCED, user_id STRING, price INT, tags ARRAY<STRING>,
          box ROW<width INT>, cents AS price * 100, version_time TIMESTAMP_LTZ(3))
        WITH ('connector' = 'footfall', 'topic' = 'product', 'format' = 'json');
      """;

  private static FeatureDriver driver(String query) {
    return FeatureDriver.ofText(
        TABLES + "CREATE VIEW v AS " + query.replace("@", "FOR SYSTEM_TIME AS OF c.event_time"));
  }

  private static FeatureDriver byUser(String aggregates, String from) {
    return driver("SELECT user_id, %s FROM %s GROUP BY user_id".formatted(aggregates, from));
  }

  private static String order(int id, String user, int total, String time) {
    return "{\"id\": %d, \"user_id\": \"%s\", \"total\": %d, \"parts\": [%3$d, 1], \"event_time\": %s}"
        .formatted(id, user, total, time == null ? null : '"' + time + '"');
  }

  private static String product(String sku, int price, String time) {
    return "{\"sku\": \"%s\", \"user_id\": \"ann\", \"price\": %d, \"tags\": [\"a\", \"b\"], \"box\": {\"width\": 3}, \"version_time\": \"%s\"}"
        .formatted(sku, price, time);
  }

  private static String click(String sku, String time) {
    return "{\"user_id\": \"ann\", \"sku\": \"%s\", \"event_time\": \"%s\"}".formatted(sku, time);
  }

  private static List<Object> values(FeatureDriver driver, String key) {
    return Arrays.asList(driver.features("v", key).values().toArray());
  }

  @Test
  void aRowWithNoVersionTimeReplacesMovesAndDeletesAtOnce() {
    FeatureDriver driver =
        byUser("MAX(part) AS most, COUNT(*) AS n", "orders CROSS JOIN UNNEST(parts) AS part");

    driver.send("orders", order(1, "ann", 10, null)).send("orders", order(2, "ann", 30, null));
    assertThat(values(driver, "ann")).containsExactly(30, 4L);

    driver.advanceTo("2024-03-01").send("orders", order(2, "bob", 20, null));
    assertThat(values(driver, "ann")).containsExactly(10, 2L);
    assertThat(values(driver, "bob")).containsExactly(20, 2L);

    driver.sendTombstone("orders", "2");
    assertThat(values(driver, "bob")).containsExactly(null, 0L);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          orders
          (SELECT * FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY user_id ORDER BY event_time DESC) AS rn FROM orders) WHERE rn <= 5)
          """)
  void aRowsOwnTimeMayBeNullOrInTheFuture(String rows) {
    FeatureDriver driver =
        byUser(
            "SUM(total) FILTER (WHERE event_time < NOW()) AS due, LAST_N(total, 3) AS latest, MIN(event_time) AS earliest",
            rows);
    driver.advanceTo("2024-03-02");
    driver
        .send("orders", order(1, "ann", 4, null))
        .send("orders", order(2, "ann", 1, "2024-03-01"))
        .send("orders", order(3, "ann", 2, "2024-03-03"));

    assertThat(values(driver, "ann"))
        .containsExactly(1, List.of(2, 1, 4), Instant.parse("2024-03-01T00:00:00Z"));
    assertThat(values(driver.advanceTo("2024-03-03"), "ann").get(0)).isEqualTo(1);
    assertThat(values(driver.advance(Duration.ofMillis(1)), "ann").get(0)).isEqualTo(3);
  }

  @Test
  void theVersionTimeBoundsAndRanksRowsThatHaveNoOtherTime() {
    FeatureDriver driver =
        byUser(
            "SUM(price) AS newest, SUM(price) FILTER (WHERE version_time >= AGO('1d')) AS recent",
            "(SELECT *, ROW_NUMBER() OVER (PARTITION BY user_id ORDER BY version_time DESC) AS rn FROM product) WHERE rn <= 2");

    driver
        .send("product", product("a", 1, "2024-03-01"))
        .send("product", product("b", 2, "2024-03-02"))
        .send("product", product("c", 4, "2024-03-03"));
    driver
        .send("product", product("a", 8, "2024-03-05"))
        .send("product", product("a", 16, "2024-03-04"));

    assertThat(values(driver, "ann")).containsExactly(12, 8);
  }

  @Test
  void whatAnEventSawIsNeverCorrected() {
    FeatureDriver driver =
        driver(
            "SELECT c.user_id, FIRST_N(COALESCE(price, -1), 9) AS prices FROM clicks c LEFT JOIN product @ USING (sku) GROUP BY c.user_id");

    driver.send("product", product("a", 1, "2024-03-02"));
    driver
        .send("clicks", click("a", "2024-03-01"))
        .send("clicks", click("a", "2024-03-02"))
        .send("clicks", click("a", "2024-03-04"));
    driver.send("product", product("a", 2, "2024-03-03")).send("clicks", click("a", "2024-03-05"));
    driver
        .advanceTo("2024-03-06")
        .sendTombstone("product", "a")
        .send("clicks", click("a", "2024-03-06"));

    assertThat(values(driver, "ann")).containsExactly(List.of(-1, 1, 1, 2, -1));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '^',
      textBlock =
          """
          SUM(CAST(p.cents AS BIGINT)) | clicks c JOIN product @ AS p ON p.sku = c.sku | 3000000000
          SUM(p.box.width) | clicks c LEFT JOIN product @ AS p ON p.sku = c.sku AND p.price > 0 | 3
          COUNT(tag) * 10 + COUNT(*) | clicks c LEFT JOIN product @ AS p ON p.sku = c.sku AND p.price > 0 LEFT JOIN UNNEST(p.tags) AS tag ON TRUE | 23
          COUNT(*) | clicks c JOIN product @ ON product.sku = c.sku CROSS JOIN UNNEST(tags) AS tag | 2
          COUNT(*) | clicks c JOIN product @ AS p ON p.sku = c.sku AND c.event_time < AGO('1d') | 0
          COUNT(p.price) | clicks c LEFT JOIN product @ AS p ON p.sku = c.sku AND p.sku = 'b' | 0
          COUNT(*) FILTER (WHERE c.price > 0) | (SELECT c.user_id, p.price FROM clicks c JOIN product @ AS p ON p.sku = 'a' UNION ALL SELECT user_id, total FROM orders) c | 2
          MAX(c.sku) | (SELECT * FROM clicks c LEFT JOIN product @ AS p USING (sku, user_id)) c | b
          """)
  void aJoinedColumnIsLikeAnyOther(String aggregate, String from, String expected) {
    FeatureDriver driver =
        driver("SELECT c.user_id, %s AS f FROM %s GROUP BY c.user_id".formatted(aggregate, from));

    driver.send("product", product("a", 30_000_000, "2024-03-01"));
    driver.send("clicks", click("a", "2024-03-02")).send("clicks", click("b", "2024-03-02"));

    assertThat(values(driver, "ann").get(0)).hasToString(expected);
  }

  @Test
  void aKeyThatThrowsIsReported() {
    FeatureDriver driver =
        driver(
            "SELECT c.user_id, SUM(total) AS f FROM clicks c JOIN orders @ AS o ON o.id = CAST(sku AS INT) GROUP BY c.user_id");

    assertThatThrownBy(() -> driver.send("clicks", click("a", "2024-03-02")))
        .hasMessageContaining("JOIN")
        .hasMessageContaining("2024-03-02");
  }
}
