package dev.footfall.skew;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.footfall.job.TestPipeline;
import dev.footfall.local.CommandResult;
import dev.footfall.store.hbase.StoreSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Checks requests to harder views, and from before, during and after changes to a pipeline. */
@Tag("long")
class SkewChangesIT {
  private static final Path MODELS = Path.of("../sql/src/test/resources/models");
  private static final String HARD_VIEWS =
      """
      CREATE VIEW user_profile AS WITH bought AS (
        SELECT user_id, product, SUM(price) AS total, MAX(event_time) AS latest FROM behavior
        WHERE event_time >= AGO('5s') GROUP BY user_id, product)
      SELECT user_id, MAX(total) AS most, COUNT(*) FILTER (WHERE latest >= AGO('1s')) AS fresh
      FROM bought GROUP BY user_id;
      CREATE VIEW last_three AS WITH ranked AS (
        SELECT *, ROW_NUMBER() OVER (PARTITION BY user_id ORDER BY event_time DESC) AS rn FROM behavior)
      SELECT user_id, SUM(price) AS spend FROM ranked WHERE rn <= 3 GROUP BY user_id;
      CREATE VIEW popular AS SELECT product, COUNT(*) AS sales FROM behavior
      WHERE event_time >= AGO('1s') GROUP BY product HAVING COUNT(*) > 12;
      CREATE VIEW mixed AS SELECT product, SUM(n) AS balance FROM (
        SELECT product, event_time, CAST(-1 AS BIGINT) AS n FROM behavior UNION ALL
        SELECT product, event_time, price FROM behavior WHERE price < 50) GROUP BY product;
      CREATE VIEW by_shelf AS SELECT s.shelf, COUNT(*) AS sold FROM behavior AS e
      JOIN stock FOR SYSTEM_TIME AS OF e.event_time AS s ON s.product = e.product GROUP BY s.shelf;
      CREATE VIEW offer AS SELECT u.most, u.fresh, l.spend, p.sales, m.balance, f.sold FROM ask AS r
      LEFT JOIN user_profile AS u ON r.user_id = u.user_id
      LEFT JOIN last_three AS l ON r.user_id = l.user_id
      LEFT JOIN popular AS p ON r.product = p.product
      LEFT JOIN mixed AS m ON r.product = m.product
      LEFT JOIN stock AS s ON r.product = s.product
      LEFT JOIN by_shelf AS f ON s.shelf = f.shelf;
      """;
  private static final String SCORED_VIEWS =
      """
      CREATE VIEW user_profile AS SELECT user_id, SUM(price) AS spend FROM behavior GROUP BY user_id;
      CREATE VIEW offer AS SELECT u.spend, s.units,
        PREDICT('model.onnx', u.spend / 1e2, CAST(0.5 AS DOUBLE)) AS score FROM ask AS r
      LEFT JOIN user_profile AS u ON r.user_id = u.user_id
      LEFT JOIN stock AS s ON r.product = s.product;
      """;

  @TempDir Path folder;

  @Test
  void nothingIsWrongInHardViewsEvenIfTheJobRestarts() throws Exception {
    try (LoggedShop shop = new LoggedShop(folder)) {
      shop.start(HARD_VIEWS);
      shop.askUnderTraffic();
      shop.pipeline.close();
      CompletableFuture<CommandResult> restart =
          CompletableFuture.supplyAsync(
              () -> shop.pipeline.run("run", "--sql=" + shop.pipeline.sql, "--detach"));
      shop.askUnderTraffic();
      restart.join();
      shop.askUnderTraffic();
      shop.awaitHeartbeat();

      assertThat(shop.skew(1, "--sample=200", "--max-staleness=1ms").err())
          .contains("No value was wrong", "Staler than 1ms");
    }
  }

  @Test
  void backfillsAndANewModelAreNoFaultsButAStoppedJobIs() throws Exception {
    try (LoggedShop shop = new LoggedShop(folder)) {
      TestPipeline pipeline = shop.pipeline;
      useModel("zipmap");
      shop.start(SCORED_VIEWS);
      shop.ask("ann", "cup");
      backfill(pipeline, "behavior", LoggedShop.sale("ann", "cup", 9, 7_200_000));
      backfill(pipeline, "stock", "{\"product\":\"cup\",\"units\":4}");
      shop.awaitHeartbeat();
      awaitOutput(shop, "units", 4);
      shop.awaitHeartbeat();
      shop.skew(0);

      Map<String, String> models = shop.ask("ann", "cup").models();
      useModel("boosted");
      pipeline.run("upgrade", "--sql=" + pipeline.sql, "--wait");
      awaitOutput(shop, "spend", 79);
      await()
          .atMost(LoggedShop.PATIENCE)
          .until(() -> !shop.ask("ann", "cup").models().equals(models));
      shop.awaitHeartbeat();
      assertThat(shop.skew(0, "--max-not-judged=1").err())
          .contains("of offer score, since an upgrade", "stat:spend, since the feature was being");

      pipeline.close();
      shop.ask("ann", "cup");
      String impatient = "-D" + StoreSettings.STALE_AFTER.key() + "=1s";
      await()
          .atMost(LoggedShop.PATIENCE)
          .untilAsserted(
              () ->
                  assertThat(shop.skew(1, "--max-not-judged=1", impatient).err())
                      .contains("No value was wrong", "the job is stopped or behind"));
    }
  }

  private static void awaitOutput(LoggedShop shop, String output, long value) {
    await()
        .atMost(LoggedShop.PATIENCE)
        .until(() -> shop.ask("ann", "cup").row().getLong(output, -1) == value);
  }

  private void useModel(String name) throws IOException {
    Files.copy(
        MODELS.resolve(name + ".onnx"),
        folder.resolve("model.onnx"),
        StandardCopyOption.REPLACE_EXISTING);
  }

  private void backfill(TestPipeline pipeline, String table, String record) throws IOException {
    Path file = Files.writeString(folder.resolve(table + ".jsonl"), record);
    pipeline.run(
        "backfill",
        "--sql=" + pipeline.sql,
        "--input=" + table + "=" + file,
        "--cut-over=" + Instant.now().minusSeconds(3_600));
  }
}
