package dev.footfall.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/** Follows views of inner groups and of ranked rows through the commands, on real servers. */
@Tag("long")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class NestedViewsIT {
  private static final long NOW = System.currentTimeMillis();
  private static final long HOUR = 3_600_000;
  private static final String VIEWS =
"""
CREATE VIEW user_profile AS
WITH orders AS (
  SELECT user_id, order_id, SUM(amount) AS total, COUNT(DISTINCT product) AS products
  FROM behavior WHERE event_time >= AGO('10h') GROUP BY user_id, order_id)
SELECT user_id, MAX(total) AS largest %s FROM orders GROUP BY user_id;
CREATE VIEW popular AS
SELECT product, COUNT(DISTINCT user_id) AS buyers, SUM(amount) AS sold, MOST_FREQUENT(user_id, 3) AS fans
FROM behavior GROUP BY product HAVING COUNT(DISTINCT user_id) >= 2;
%s
""";
  private static final String LAST_TWO =
"""
CREATE VIEW last_two AS SELECT user_id, SUM(amount) AS spent
FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY user_id ORDER BY event_time DESC) AS rn FROM behavior)
WHERE rn <= 2 GROUP BY user_id;
""";

  @TempDir static Path folder;
  private static TestPipeline pipeline;

  @BeforeAll
  static void start() throws Exception {
    pipeline = new TestPipeline(folder, Map.of());
    define("", "");
    pipeline.run("run", sql(), "--detach", "--parallelism=1");
    pipeline.produce(
        0,
        line("ann", "o1", "hat", 30, NOW - 3 * HOUR),
        line("ann", "o1", "cap", 15, NOW - 2 * HOUR),
        line("ann", "o2", "hat", 40, NOW - HOUR),
        line("bob", "o3", "hat", 7, NOW - HOUR),
        line("bob", "o3", "cap", 1, NOW - HOUR),
        line("gone", "o4", "hat", 1_000, NOW - HOUR));
    pipeline.awaitValue("gone", "largest", 1_000);
  }

  @AfterAll
  static void stop() throws Exception {
    pipeline.close();
  }

  @Test
  @Order(1)
  void aMaximumFallsWhenItsOrderLeavesTheWindow() {
    long leavesSoon = System.currentTimeMillis() - 10 * HOUR + 12_000;
    pipeline.produce(
        0,
        line("ann", "o0", "pan", 300, leavesSoon),
        line("ann", "o0", "pot", 200, leavesSoon),
        line("cy", "o5", "mug", 9, leavesSoon));
    pipeline.awaitValue("ann", "largest", 500);
    pipeline.awaitValue("cy", "largest", 9);

    pipeline.awaitValue("ann", "largest", 45);
    await()
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(
            () ->
                assertThat(pipeline.export("user_profile")).containsOnlyKeys("ann", "bob", "gone"));
    assertThat(pipeline.export("popular")).containsOnlyKeys("hat", "cap");
    assertThat(pipeline.run("verify", "--all").err()).contains("Nothing differs.");
  }

  @Test
  @Order(2)
  void newFeaturesArriveWithTheirHistory() throws Exception {
    define(", MIN(total) AS smallest, MAX(products) AS most_products", LAST_TWO);

    pipeline.run("upgrade", sql(), "--wait");

    assertThat(values(pipeline.export("user_profile").get("ann"))).containsExactly("45", "40", "2");
    assertThat(values(pipeline.export("last_two").get("ann"))).containsExactly("55");
    assertThat(pipeline.run("verify", "--all").err()).contains("Nothing differs.");
  }

  @Test
  @Order(3)
  void aTrainingSetAgreesWithTheRowsAndSeesThePast() throws Exception {
    Path labels =
        Files.writeString(
            folder.resolve("labels.csv"),
            "user_id,as_of\nann,%s\nann,%s\n"
                .formatted(
                    Instant.ofEpochMilli(NOW - 2 * HOUR + 1), Instant.now().minusSeconds(1)));
    Path output = folder.resolve("train.csv");
    pipeline.awaitCheckpoint();
    pipeline.awaitCheckpoint();

    pipeline.run(
        "training-set",
        sql(),
        "--view=user_profile",
        "--labels=" + labels,
        "--output=" + output,
        "--allow-incomplete");

    assertThat(Files.readAllLines(output).stream().skip(1).map(row -> row.split(",", 3)[2]))
        .containsExactly(
            "500,45,2", String.join(",", values(pipeline.export("user_profile").get("ann"))));
  }

  @Test
  @Order(4)
  void explainListsTheGroupsAndTheRows() {
    assertThat(pipeline.run("explain", "ann", "largest", "--view=user_profile").out())
        .containsPattern("Over 2 inner groups\n +order_id +SUM\\(amount\\)\n +o1 +45\n +o2 +40\n")
        .contains("GROUP BY user_id, order_id", "They agree.");
    assertThat(pipeline.run("explain", "ann", "spent", "--view=last_two").out())
        .containsPattern("Over 2 ranked rows\n +event_time +amount\n +\\S+ +40\n +\\S+ +15\n")
        .contains("WHERE rn <= 2", "They agree.");
  }

  @Test
  @Order(5)
  void theSqlClientRunsBoth() throws Exception {
    Path script =
        Files.writeString(
            folder.resolve("query.sql"),
"""
SET 'footfall.scan.bounded' = 'true';
CREATE VIEW recent_orders AS
WITH ranked AS (SELECT *, ROW_NUMBER() OVER (PARTITION BY user_id ORDER BY event_time DESC) AS rn FROM behavior),
orders AS (SELECT user_id, order_id, SUM(amount) AS total FROM ranked WHERE rn <= 2 GROUP BY user_id, order_id)
SELECT user_id, TOP_KEYS(SUM_BY(order_id, total), 1)[1] AS top_order, MIN(total) AS smallest
FROM orders GROUP BY user_id HAVING COUNT(*) = 2;
SELECT CONCAT_WS('/', 'row', user_id, top_order, CAST(smallest AS STRING)) FROM recent_orders;
""");

    assertThat(pipeline.runScript(script))
        .contains("row/ann/o2/15", "a total of 1 row")
        .doesNotContain("ERROR");
  }

  @Test
  @Order(6)
  void anErasedUserIsTakenOutOfAViewUnderAnotherKey() {
    assertThat(pipeline.run("erase", "gone", "bob", "--yes").err())
        .contains("Took the erased events out of: popular");
    assertThat(pipeline.export("popular")).isEmpty();

    pipeline.produce(0, line("dee", "o6", "hat", 2, NOW));

    await()
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(() -> assertThat(pipeline.export("popular")).containsOnlyKeys("hat"));
    assertThat(values(pipeline.export("popular").get("hat")))
        .containsExactly("2", "72", "[\"ann\",\"dee\"]");
  }

  @Test
  @Order(7)
  void twoErasuresOfOneUserAtOnceRetractTheEventsOnce() {
    pipeline.produce(
        0,
        line("eve", "o7", "hat", 5, NOW),
        line("fay", "o8", "hat", 100, NOW),
        line("fay", "o9", "hat", 3, NOW));
    await()
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(
            () -> assertThat(values(pipeline.export("popular").get("hat"))).contains("180"));

    CompletableFuture<?> other =
        CompletableFuture.runAsync(() -> pipeline.attempt("erase", "eve", "--yes"));
    pipeline.attempt("erase", "eve", "--yes");
    other.join();

    assertThat(values(pipeline.export("popular").get("hat"))).startsWith("3", "175");
  }

  private static void define(String features, String views) throws IOException {
    pipeline.define(
        "order_id STRING, product STRING, amount INT", VIEWS.formatted(features, views));
  }

  private static String sql() {
    return "--sql=" + pipeline.sql;
  }

  private static String line(String user, String order, String product, int amount, long time) {
    return "{'user_id':'%s','event_type':'buy','event_time':%d,'order_id':'%s','product':'%s','amount':%d}"
        .formatted(user, time, order, product, amount);
  }

  private static List<String> values(JsonNode row) {
    return row.properties().stream()
        .filter(field -> field.getKey().startsWith("stat:"))
        .map(field -> field.getValue().toString())
        .toList();
  }
}
