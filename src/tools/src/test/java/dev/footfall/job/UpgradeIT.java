package dev.footfall.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.footfall.local.CommandResult;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests upgrades of a job while events keep arriving. */
@Tag("slow")
class UpgradeIT {
  private static final Duration TIMEOUT = Duration.ofSeconds(90);
  private static final String COLUMNS = "product_id STRING, price INT";
  private static final String BEFORE =
      """
      CREATE VIEW user_profile AS SELECT user_id,
        COUNT(*) FILTER (WHERE event_time >= AGO('7d', '1d')) AS kept,
        COUNT(*) FILTER (WHERE event_type = 'buy' AND event_time >= AGO('7d', '1d')) AS intent,
        SUM(price) FILTER (WHERE event_time >= AGO('14d', '1d')) AS old_name,
        MAX(price) FILTER (WHERE event_time >= AGO('3d', '1d')) AS dropped,
        MIN(price) FILTER (WHERE event_time >= AGO('3d', '1d')) AS retyped
      FROM behavior GROUP BY user_id;
      CREATE VIEW by_type AS SELECT event_type, COUNT(*) AS n FROM behavior GROUP BY event_type;
      """;
  private static final String AFTER =
      """
      CREATE VIEW by_product AS SELECT product_id,
        COUNT(DISTINCT user_id) FILTER (WHERE event_time >= AGO('30d', '1d')) AS viewers
      FROM behavior GROUP BY product_id;
      CREATE VIEW user_profile AS SELECT user_id,
        SUM(cost) FILTER (WHERE event_time >= AGO('14d', '1d')) AS new_name,
        COUNT(*) FILTER (WHERE event_time >= AGO('7d', '1d')) AS kept,
        COUNT(*) FILTER (WHERE event_type <> 'pv' AND event_time >= AGO('7d', '1d')) AS intent,
        MIN(product_id) FILTER (WHERE event_time >= AGO('3d', '1d')) AS retyped,
        SUM(cost) FILTER (WHERE event_time >= AGO('30d', '1d')) AS spend_30d,
        COUNT(DISTINCT city) FILTER (WHERE event_time >= AGO('60d', '1d')) AS cities_60d
      FROM behavior GROUP BY user_id;
      """;

  /**
   * A function that makes a job fail to start: the definitions compile in this process, but the
   * cluster does not have the class.
   */
  public static final class Doubled extends ScalarFunction {
    public Integer eval(Integer value) {
      return 2 * value;
    }
  }

  @TempDir Path folder;
  private TestPipeline pipeline;
  private ShopEventSender shop;
  private String sql;

  @BeforeEach
  void startUnderTraffic() throws IOException {
    pipeline = new TestPipeline(folder, Map.of("execution.checkpointing.interval", "2 s"));
    sql = "--sql=" + pipeline.sql;
    pipeline.define(COLUMNS, BEFORE);
    pipeline.run("run", sql, "--detach");
    shop = new ShopEventSender(pipeline);
    shop.sendHistory(4_000);
    shop.open();
    await().atMost(TIMEOUT).until(() -> pipeline.export("user_profile").size() > 590);
  }

  @AfterEach
  void stop() throws Exception {
    shop.close();
    pipeline.close();
  }

  @Test
  void everyCellIsAsIfTheNewFileHadAlwaysRun() throws Exception {
    pipeline.define("product_id STRING, cost INT, city STRING", AFTER);
    Files.writeString(
        pipeline.sql,
        Files.readString(pipeline.sql).replace("'json'", "'json', 'fields.cost' = 'price'"));

    CommandResult upgrade = pipeline.run("upgrade", sql, "--parallelism=3", "--wait");

    assertThat(upgrade.out().replaceAll(" +", " "))
        .contains(
            "stat:new_name renamed from stat:old_name",
            "stat:kept kept",
            "stat:intent changed, filled from history",
            "stat:spend_30d added, filled from history",
            "stat:dropped dropped");
    assertEqualsCompute("user_profile", "by_product");
    assertThat(storedQualifiers("user_profile"))
        .containsExactlyInAnyOrder(
            "meta:as_of",
            "stat:new_name",
            "stat:kept",
            "stat:intent",
            "stat:retyped",
            "stat:spend_30d",
            "stat:cities_60d");
    assertThat(storedQualifiers("by_type")).isEmpty();
    // The oldest event was 45 days before yesterday, and leaves the window 61 days after that.
    Instant completeFrom =
        ShopEventSender.YESTERDAY.plusDays(16).atStartOfDay(ShopEventSender.ZONE).toInstant();
    assertThat(
            TestPipeline.json(pipeline.run("get", "u500", "--json").out())
                .get("meta:complete_from")
                .toString())
        .isEqualTo("{\"stat:cities_60d\":\"" + completeFrom + "\"}");
    JsonNode status = status();
    assertThat(status.get("parallelism").asInt()).isEqualTo(3);
    assertThat(status.get("lag_records").isNumber()).isTrue();
    assertThat(status.get("freshness_p99_ms").asLong()).isPositive();
    assertThat(status.at("/last_checkpoint/bytes").asLong()).isPositive();
  }

  @Test
  void nothingIsLostToABrokenFileAFailedStartOrAnInterruptedUpgrade() throws Exception {
    String job = status().get("job").asText();
    pipeline.define(COLUMNS, BEFORE.replace("MAX(price)", "MAX(prise)"));
    assertFails("prise");
    pipeline.define(
        COLUMNS,
        BEFORE
            .replace("event_type, COUNT", "product_id, COUNT")
            .replace("BY event_type", "BY product_id"));
    assertFails("Give the view a new name");
    assertThat(status().get("job").asText()).isEqualTo(job);

    String function = "CREATE FUNCTION doubled AS '" + Doubled.class.getName() + "';\n";
    pipeline.define(
        COLUMNS,
        function
            + BEFORE.replace("SUM(price)", "SUM(doubled(price))").replace("by_type", "by_kind"));
    assertFails("rolled back");
    pipeline.define(COLUMNS, BEFORE);
    assertEqualsCompute("user_profile", "by_type");

    shop.open();
    // Stopping the job leaves the same state as an upgrade that is interrupted after its first
    // step.
    Path savepoint = Path.of(URI.create(pipeline.run("stop", sql, "--canonical").out().strip()));
    assertThat(
            TestPipeline.json(Files.readString(savepoint.resolve("footfall-manifest.json")))
                .get("definitions")
                .asText())
        .isEqualTo(Files.readString(pipeline.sql));
    pipeline.define(COLUMNS, BEFORE.replace("'14d'", "'21d'"));
    assertThat(pipeline.run("plan", sql, "--from=" + savepoint).out())
        .containsPattern("stat:old_name +changed, filled");
    pipeline.run("upgrade", sql);
    assertEqualsCompute("user_profile");
  }

  private void assertFails(String message) {
    CommandResult result = pipeline.attempt("upgrade", sql);
    assertThat(result.err()).contains(message).doesNotContain("\tat ");
    assertThat(result.status()).isEqualTo(1);
  }

  private JsonNode status() {
    return TestPipeline.json(pipeline.run("status", sql, "--json").out());
  }

  private void assertEqualsCompute(String... views) throws IOException {
    Path events = shop.pause(folder.resolve("events.jsonl"));
    for (String view : views) {
      // The windows move at midnight, which may come during the wait.
      Map<LocalDate, Map<String, JsonNode>> byDate = new HashMap<>();
      await()
          .atMost(TIMEOUT)
          .untilAsserted(
              () -> {
                Map<String, JsonNode> expected =
                    byDate.computeIfAbsent(
                        LocalDate.now(ShopEventSender.ZONE), date -> computeNow(view, events));
                assertThat(values(pipeline.export(view))).containsExactlyEntriesOf(expected);
              });
    }
  }

  private Map<String, JsonNode> computeNow(String view, Path events) {
    return values(
        TestPipeline.rows(
            pipeline.run(
                "compute",
                sql,
                "--input=" + events,
                "--view=" + view,
                "--as-of=" + Instant.now())));
  }

  private static Map<String, JsonNode> values(Map<String, JsonNode> rows) {
    rows.values()
        .forEach(row -> ((ObjectNode) row).remove(List.of("meta:as_of", "meta:complete_from")));
    return rows;
  }

  private Set<String> storedQualifiers(String view) throws IOException {
    Set<String> qualifiers = new HashSet<>();
    try (Connection hbase = pipeline.hbase();
        Table table = hbase.getTable(pipeline.table(view));
        ResultScanner rows = table.getScanner(new Scan())) {
      rows.forEach(
          row ->
              row.listCells()
                  .forEach(cell -> qualifiers.add(Bytes.toString(CellUtil.cloneQualifier(cell)))));
    }
    return qualifiers;
  }
}
