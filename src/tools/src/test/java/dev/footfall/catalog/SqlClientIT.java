package dev.footfall.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.footfall.cluster.ClusterJob;
import dev.footfall.cluster.FlinkCluster;
import dev.footfall.job.FootfallJob;
import dev.footfall.job.TestPipeline;
import dev.footfall.local.CommandResult;
import dev.footfall.local.Installation;
import dev.footfall.store.Store;
import dev.footfall.store.meta.Heartbeat;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs the scripts in {@code sql/client} in the real SQL client, beside a job that runs {@code
 * sql/features.sql}.
 */
@Tag("slow")
class SqlClientIT {
  private static final Path SQL = Installation.find().sqlFolder();
  private static final String RESET_OPTIONS =
      "RESET 'footfall.scan.bounded';\nRESET 'execution.runtime-mode';\n";
  private static final long HOUR = 3_600_000;

  @TempDir Path folder;

  private final long start = System.currentTimeMillis();
  private final List<String> sent = new ArrayList<>();
  private final Set<String> scriptsRun = new HashSet<>();
  private TestPipeline pipeline;

  @Test
  void everyScriptDoesWhatItSays() throws Exception {
    try (TestPipeline shop =
        new TestPipeline(folder, Map.of("execution.checkpointing.interval", "2 s"))) {
      pipeline = shop;
      try {
        startTheShop();
        readAndInsert();
        publishBesideTheMainJob();
        unpublishAndTakeOver();
        publishAgain();
      } finally {
        cancelPublished();
      }
    }
    try (Stream<Path> scripts = Files.list(SQL.resolve("client"))) {
      assertThat(scripts.map(script -> script.getFileName().toString()))
          .containsExactlyInAnyOrderElementsOf(scriptsRun);
    }
  }

  private void startTheShop() throws Exception {
    Files.writeString(
        pipeline.sql,
        "SET 'pipeline.name' = '"
            + pipeline.name
            + "';\n"
            + Files.readString(SQL.resolve("features.sql"))
                .replace("'user_behavior'", "'" + pipeline.name + "'")
                .replace("'models/", "'" + SQL + "/models/"));
    pipeline.run("run", "--sql=" + pipeline.sql, "--detach");
    Random random = new Random(7);
    for (int i = 0; i < 300; i++) {
      send(
          "u" + random.nextInt(20),
          random.nextBoolean() ? "pv" : "cart",
          2 * HOUR + random.nextLong(20 * HOUR),
          "p" + random.nextInt(25),
          "c" + random.nextInt(3),
          1);
    }
    send("1", "buy", 3 * HOUR, "tea", "drinks", 10);
    send("1", "buy", 3 * HOUR, "milk", "drinks", 20);
    send("1", "buy", 2 * HOUR - 60_000, "kettle", "kitchen", 90);
    send("1", "pv", 10 * 24 * HOUR, "old", "attic", 1);
    pipeline.produce(0, sent.toArray(String[]::new));
    pipeline.produce(1, sent.get(300));
    try (Store store = Store.open(pipeline.settings)) {
      await()
          .atMost(Duration.ofMinutes(1))
          .until(
              () ->
                  store.catalog().heartbeats(pipeline.name).stream()
                          .mapToLong(Heartbeat::offset)
                          .sum()
                      == 305);
    }
  }

  private void readAndInsert() throws Exception {
    CommandResult result =
        client(
            script("browse.sql")
                + script("watch.sql")
                + script("enrich.sql")
                + script("insert.sql"));

    assertThat(result.status()).as(result.err()).isZero();
    assertThat(result.out().replaceAll(" +", " "))
        .contains(
            "| user_event_index |",
            "| order_cnt_30d | BIGINT |",
            "| +I | 1 | 3 | [kitchen, drinks, attic] |",
            "| +I | 1 | 90.0 | 40.0 |")
        .doesNotContain("| +I | 1 | 20.0 |");
    assertThat(Bytes.toLong(cells("user_profile").get("c4ca-1 adhoc:busiest_hour").getKey()))
        .isEqualTo(2);
  }

  private void publishBesideTheMainJob() throws Exception {
    String mainCells = mainCells();
    CommandResult result = client(script("publish.sql") + script("hottest-products.sql"));

    assertThat(result.status()).as(result.err()).isZero();
    assertThat(result.out())
        .containsPattern("baskets \\| +user_profile \\| +" + System.getProperty("user.name"));
    assertEqualsCompute("user_profile", "publish.sql");
    assertThat(mainCells()).isEqualTo(mainCells);

    send("u1", "cart", 0, "new", "c1", 1);
    send("stranger", "pv", 0, "new", "c9", 1);
    pipeline.produce(2, sent.subList(sent.size() - 2, sent.size()).toArray(String[]::new));
    assertEqualsCompute("user_profile", "publish.sql");
    assertEqualsCompute("category_profile", "hottest-products.sql");
    assertThat(pipeline.run("events", "stranger").lines()).hasSize(1);
    pipeline.run("verify", "--pipeline=sql-baskets");
  }

  private void unpublishAndTakeOver() throws Exception {
    CommandResult result =
        client(
            script("unpublish.sql")
                + """
        CREATE VIEW rival AS SELECT user_id, COUNT(*) AS pv_cnt_7d FROM behavior GROUP BY user_id;
        CALL sys.publish('rival', 'user_profile');
        """);

    assertThat(result.status()).isEqualTo(1);
    assertThat(result.err()).contains("'" + pipeline.name + "' already owns stat:pv_cnt_7d");
    assertThat(result.out()).contains("savepoint-");
    assertThat(cells("user_profile").keySet())
        .noneMatch(cell -> cell.contains("carted") || cell.contains("sql-baskets"));

    Files.writeString(
        pipeline.sql, view("hottest-products.sql", "category_profile"), StandardOpenOption.APPEND);
    assertThat(pipeline.run("upgrade", "--sql=" + pipeline.sql, "--wait").err())
        .contains("Taking over the published view hottest");
    assertThat(pipeline.run("status", "--pipeline=sql-hottest").out()).contains("not running");
    assertEqualsCompute("category_profile", "hottest-products.sql");
  }

  /** Unpublishing deleted the view's cells, so the new job must not restore the old job's state. */
  private void publishAgain() throws Exception {
    CommandResult result = client(script("publish.sql"));

    assertThat(result.status()).as(result.err()).isZero();
    assertEqualsCompute("user_profile", "publish.sql");
  }

  private void assertEqualsCompute(String table, String script) throws IOException {
    String events = Files.readString(pipeline.sql).replaceFirst("(?s)CREATE TEMPORARY VIEW.*", "");
    Path sql = Files.writeString(folder.resolve("alone.sql"), events + view(script, table));
    Path input = Files.write(folder.resolve("events.jsonl"), sent);
    Map<String, JsonNode> expected =
        TestPipeline.rows(pipeline.run("compute", "--sql=" + sql, "--input=" + input));
    assertThat(expected).hasSizeGreaterThan(3);
    await()
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(
            () -> {
              Map<String, JsonNode> stored = pipeline.export(table);
              assertThat(stored.keySet()).isEqualTo(expected.keySet());
              expected.forEach(
                  (key, row) ->
                      row.properties().stream()
                          .filter(cell -> cell.getKey().startsWith("stat:"))
                          .forEach(
                              cell ->
                                  assertThat(stored.get(key).get(cell.getKey()))
                                      .as(key + " " + cell.getKey())
                                      .isEqualTo(cell.getValue())));
            });
  }

  /**
   * Returns the main job's cells for user 1, with their timestamps. Other users are left out,
   * because their windows may move during the test.
   */
  private String mainCells() throws IOException {
    return cells("user_profile").entrySet().stream()
        .filter(
            cell ->
                cell.getKey().startsWith("c4ca-1 ")
                    && !cell.getKey().matches(".*(carted|sql-baskets).*"))
        .map(
            cell ->
                cell.getKey()
                    + Bytes.toHex(cell.getValue().getKey())
                    + "@"
                    + cell.getValue().getValue())
        .collect(Collectors.joining("\n"));
  }

  private Map<String, Map.Entry<byte[], Long>> cells(String name) throws IOException {
    Map<String, Map.Entry<byte[], Long>> cells = new TreeMap<>();
    try (Connection hbase = pipeline.hbase();
        Table table = hbase.getTable(pipeline.table(name))) {
      for (Result row : table.getScanner(new Scan())) {
        row.listCells()
            .forEach(
                cell ->
                    cells.put(
                        Bytes.toString(row.getRow())
                            + " "
                            + Bytes.toString(CellUtil.cloneQualifier(cell)),
                        Map.entry(CellUtil.cloneValue(cell), cell.getTimestamp())));
      }
    }
    return cells;
  }

  private void send(
      String user, String type, long ago, String product, String category, int price) {
    sent.add(
        "{\"event_id\":\"e%d\",\"user_id\":\"%s\",\"event_type\":\"%s\",\"event_time\":%d,\"product_id\":\"%s\",\"category_id\":\"%s\",\"price\":%d}"
            .formatted(sent.size(), user, type, start - ago, product, category, price));
  }

  private static String view(String script, String name) throws IOException {
    return Files.readString(SQL.resolve("client").resolve(script))
        .replaceFirst("(?s).*CREATE VIEW IF NOT EXISTS \\w+(.*?;).*", "CREATE VIEW " + name + "$1");
  }

  private String script(String name) throws IOException {
    scriptsRun.add(name);
    return Files.readString(SQL.resolve("client").resolve(name)) + RESET_OPTIONS;
  }

  private CommandResult client(String statements) throws IOException {
    return pipeline.attempt(
        "sql", "-f", Files.writeString(folder.resolve("script.sql"), statements).toString());
  }

  private void cancelPublished() throws Exception {
    try (FlinkCluster flink = new FlinkCluster(pipeline.settings)) {
      Stream.of("sql-baskets", "sql-hottest")
          .map(FootfallJob::name)
          .forEach(job -> flink.find(job).ifPresent(ClusterJob::cancel));
    }
  }
}
