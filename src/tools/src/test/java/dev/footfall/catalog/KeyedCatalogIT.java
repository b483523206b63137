package dev.footfall.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.footfall.cluster.ClusterJob;
import dev.footfall.cluster.FlinkCluster;
import dev.footfall.job.FootfallJob;
import dev.footfall.job.TestPipeline;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.table.api.TableEnvironment;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.io.TempDir;

/** Tests the catalog over a pipeline that has a keyed table, and whose job is not running. */
@Tag("long")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class KeyedCatalogIT {
  private static final String SPEND =
      """
      AS SELECT b.user_id, SUM(p.price) AS spend, COUNT(*) FILTER (WHERE p.brand IS NULL) AS unlisted
      FROM behavior AS b LEFT JOIN product FOR SYSTEM_TIME AS OF b.event_time AS p ON p.shop = b.shop AND p.sku = b.sku
      GROUP BY b.user_id""";

  @TempDir static Path folder;

  private static TestPipeline pipeline;
  private static TableEnvironment sql;

  @BeforeAll
  static void load() throws Exception {
    pipeline = new TestPipeline(folder, Map.of("execution.checkpointing.interval", "2 s"));
    pipeline.define(
        "shop INT, sku STRING",
        """
        CREATE TABLE product (shop INT, sku STRING, brand STRING, price INT, loud AS UPPER(brand), PRIMARY KEY (shop, sku) NOT ENFORCED)
        WITH ('connector' = 'footfall', 'topic' = '%s-product', 'format' = 'debezium-json');
        CREATE VIEW user_profile AS SELECT user_id, COUNT(*) AS n FROM behavior GROUP BY user_id;
        """
            .formatted(pipeline.name));
    pipeline.run(
        "run",
        "--sql=" + pipeline.sql,
        input(
            "product",
            change("r", 0, "a", "acme", 10),
            change("c", 1, "b", "acme", 20),
            change("c", 1, "c", "zed", 40),
            change("u", 3, "b", "zed", 30),
            change("d", 3, "c", "zed", 40)),
        input(
            "behavior",
            buy("ann", 2, "a"),
            buy("ann", 2, "b"),
            buy("ann", 2, "c"),
            buy("bob", 4, "b"),
            buy("bob", 4, "c")));
    sql = Sessions.open(pipeline.settings);
    sql.getConfig().set(Scans.BOUNDED, true);
  }

  @AfterAll
  static void close() {
    sql.getCatalog("footfall").orElseThrow().close();
  }

  @Test
  void aKeyedTableHasItsCurrentRowsAndIsNoPartOfTheEvents() {
    assertThat(rows("SELECT sku, loud, price, `meta:version_time` FROM product"))
        .containsExactlyInAnyOrder("+I[a, ACME, 10, null]", "+I[b, ZED, 30, 2024-03-04T00:00:00Z]");
    assertThat(
            rows(
                "SELECT sku FROM user_event_behavior WHERE user_id = 'bob' AND event_type = 'buy'"))
        .containsExactlyInAnyOrder("+I[b]", "+I[c]");
  }

  @Test
  void aRowIsLookedUpByItsWholeKey() {
    String join =
        "SELECT s, price FROM (SELECT *, PROCTIME() AS t FROM (VALUES ('b'), ('c')) v (s)) v LEFT JOIN product FOR SYSTEM_TIME AS OF v.t ON sku = CAST(s AS STRING)";

    assertThat(rows("SELECT price FROM product WHERE shop = 1 AND sku IN ('b', 'c', 'd')"))
        .containsExactly("+I[30]");
    assertThat(rows(join + " AND shop = 1")).containsExactlyInAnyOrder("+I[b, 30]", "+I[c, null]");
    assertThatThrownBy(() -> rows(join)).hasStackTraceContaining("Join on its whole primary key");
  }

  @Test
  void aViewAggregatesAKeyedTable() {
    sql.executeSql(
        "CREATE VIEW brands AS SELECT brand, COUNT(*) AS n, MAX(price) AS top FROM product GROUP BY brand");

    assertThat(rows("SELECT * FROM brands"))
        .containsExactlyInAnyOrder("+I[acme, 1, 10]", "+I[zed, 1, 30]");
  }

  @Test
  void aViewJoinsStoredEventsToTheVersionsOfTheirTime() {
    sql.executeSql("CREATE VIEW spending " + SPEND);

    assertThat(rows("SELECT * FROM spending"))
        .containsExactlyInAnyOrder("+I[ann, 70, 0]", "+I[bob, 30, 1]");
  }

  /** It comes last, because it changes the table. */
  @Test
  @Order(Integer.MAX_VALUE)
  void publishedViewsFollowNewVersionsAndEvents() throws Exception {
    String script =
        """
        CREATE VIEW spent %s;
        CREATE VIEW dearest AS SELECT brand, MAX(price) AS top FROM product GROUP BY brand;
        CALL sys.publish('spent', 'user_profile');
        CALL sys.publish('dearest');
        """
            .formatted(SPEND);
    try (FlinkCluster flink = new FlinkCluster(pipeline.settings)) {
      try {
        pipeline.run(
            "sql", "-f", Files.writeString(folder.resolve("publish.sql"), script).toString());
        pipeline.awaitValue("ann", "spend", 70);

        pipeline.run(
            "send", "--sql=" + pipeline.sql, input("product", change("u", 5, "b", "acme", 5)));
        await()
            .atMost(Duration.ofMinutes(1))
            .untilAsserted(() -> assertThat(pipeline.export("dearest")).containsOnlyKeys("acme"));
        pipeline.produce(0, buy("bob", 6, "a"), buy("bob", 6, "b"));
        pipeline.awaitValue("bob", "spend", 45);
      } finally {
        Stream.of("sql-spent", "sql-dearest")
            .forEach(name -> flink.find(FootfallJob.name(name)).ifPresent(ClusterJob::cancel));
      }
    }
  }

  private static List<String> rows(String query) {
    return Sessions.rows(sql, query);
  }

  private static String input(String table, String... records) throws IOException {
    return "--input="
        + table
        + "="
        + Files.write(folder.resolve(table + ".jsonl"), List.of(records));
  }

  private static long time(int day) {
    return Instant.parse("2024-03-01T00:00:00Z").plus(Duration.ofDays(day)).toEpochMilli();
  }

  private static String change(String op, int day, String sku, String brand, int price) {
    return "{'op':'%s','%s':{'shop':1,'sku':'%s','brand':'%s','price':%d},'source':{'ts_ms':%d}}"
        .formatted(op, op.equals("d") ? "before" : "after", sku, brand, price, time(day))
        .replace('\'', '"');
  }

  private static String buy(String user, int day, String sku) {
    return "{'user_id':'%s','event_type':'buy','event_time':%d,'shop':1,'sku':'%s'}"
        .formatted(user, time(day), sku)
        .replace('\'', '"');
  }
}
