package dev.footfall.remote;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.footfall.client.FootfallClient;
import dev.footfall.job.TestPipeline;
import dev.footfall.local.CommandResult;
import dev.footfall.local.JavaProcess;
import dev.footfall.store.Store;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.zip.GZIPOutputStream;
import org.apache.flink.table.functions.ScalarFunction;

/** A pipeline's life with its state and its files on one remote file system. */
public abstract class RemoteFilesScenario {
  private static final String VIEW =
      "CREATE VIEW user_profile AS SELECT user_id, COUNT(*) AS n%s FROM behavior GROUP BY user_id;";
  private static final String COLUMNS = "price BIGINT, shop STRING";
  private static final String SPEND = ", SUM(price) FILTER (WHERE shop = 'a/b c') AS spend";
  private static final String EVENT =
      "{\"user_id\":\"ann\",\"event_type\":\"buy\",\"event_time\":\"%s\",\"price\":%d%s}\n";

  /** Only the command has this class, so a job that uses it cannot start. */
  public static final class Missing extends ScalarFunction {
    public Long eval(Long value) {
      return value;
    }
  }

  final TestPipeline pipeline;
  final String sql;
  private final Path folder;
  private final String root;

  RemoteFilesScenario(TestPipeline pipeline, String root) {
    this.pipeline = pipeline;
    this.root = root;
    folder = pipeline.sql.getParent();
    sql = "--sql=" + pipeline.sql;
  }

  abstract ProcessBuilder footfall(String... arguments) throws Exception;

  abstract void put(String url, byte[] content) throws Exception;

  abstract byte[] get(String url) throws Exception;

  void run() throws Exception {
    pipeline.define(COLUMNS, VIEW.formatted(""));
    succeed("run", sql, "--detach");
    buy(1);
    awaitFeature("n", 1);

    writeLake();
    succeed("backfill", sql, "--input=" + root + "/lake", "--cut-over=2024-04-01");
    upgradeAndPlan();
    aFailedUpgradeIsRolledBack();
    aCancelledJobResumesFromItsCheckpoint();
    aTrainingSetReplacesItsOutput();

    assertThat(fail(footfall("compute", sql, "--input=" + root + "/laek")))
        .contains("There is no file or folder " + root + "/laek.");
  }

  /** Ann spends 10 in a Parquet file, and 200 and 3,000 in two gzip files that were joined. */
  private void writeLake() throws Exception {
    Path parquet = folder.resolve("part.parquet");
    try (Connection duckDb = DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = duckDb.createStatement()) {
      statement.execute(
          "COPY (SELECT 'ann' AS user_id, 'buy' AS event_type, '2024-03-01T00:00:00Z' AS event_time, 10 AS price) TO '%s'"
              .formatted(parquet));
    }
    ByteArrayOutputStream joined = new ByteArrayOutputStream();
    for (String event :
        new String[] {
          EVENT.formatted("2024-03-02T00:00:00Z", 200, ""),
          EVENT.formatted("2024-03-04T00:00:00Z", 3_000, "")
        }) {
      try (OutputStream member = new GZIPOutputStream(joined)) {
        member.write(event.getBytes(UTF_8));
      }
    }
    String partition = root + "/lake/shop=a%2Fb c/";
    put(partition + "part-0.parquet", Files.readAllBytes(parquet));
    put(partition + "part-1.json.gz", joined.toByteArray());
    put(
        root + "/lake/_temporary/part-2.json",
        EVENT.formatted("2024-03-01T01:00:00Z", 7, "").getBytes(UTF_8));
  }

  private void upgradeAndPlan() throws Exception {
    pipeline.define(COLUMNS, VIEW.formatted(SPEND));
    succeed("upgrade", sql);
    awaitFeature("spend", 3_211);

    String savepoint;
    try (Store store = Store.open(pipeline.settings)) {
      savepoint = store.catalog().job(pipeline.name).orElseThrow().from();
    }
    assertThat(savepoint).startsWith(root);
    assertThat(new String(get(savepoint + "/footfall-manifest.json"), UTF_8)).contains("stat:n");
    assertThat(succeed("plan", sql, "--from=" + savepoint))
        .containsPattern("stat:n +kept")
        .containsPattern("stat:spend +(new|added)");
  }

  private void aFailedUpgradeIsRolledBack() throws Exception {
    String function = "CREATE FUNCTION missing AS '" + Missing.class.getName() + "';\n";
    pipeline.define(COLUMNS, function + VIEW.formatted(", SUM(missing(price)) AS other"));
    ProcessBuilder upgrade = footfall("upgrade", sql);
    String testClasses =
        Missing.class.getProtectionDomain().getCodeSource().getLocation().getPath();
    upgrade.environment().merge("CLASSPATH", File.pathSeparator + testClasses, String::concat);
    assertThat(fail(upgrade)).contains("was rolled back").doesNotContain("from here");

    pipeline.define(COLUMNS, VIEW.formatted(SPEND));
    buy(40_000);
    awaitFeature("spend", 43_211);
  }

  private void aCancelledJobResumesFromItsCheckpoint() throws Exception {
    pipeline.awaitCheckpoint();
    pipeline.close();
    buy(500_000);
    assertThat(succeed("run", sql, "--detach"))
        .containsPattern("Resuming from " + root + ".*/chk-");
    awaitFeature("spend", 543_211);
    awaitFeature("n", 6);
    pipeline.close();
  }

  private void aTrainingSetReplacesItsOutput() throws Exception {
    put(
        root + "/labels.csv",
        "user_id,as_of\nann,2024-03-03T00:00:00Z\nann,2024-03-05T00:00:00Z\n".getBytes(UTF_8));
    put(root + "/train.csv", "older".getBytes(UTF_8));
    succeed(
        "training-set",
        sql,
        "--input=" + root + "/lake/",
        "--labels=" + root + "/labels.csv",
        "--output=" + root + "/train.csv");
    assertThat(
            new String(get(root + "/train.csv"), UTF_8).lines().map(line -> line.split(",", 3)[2]))
        .containsExactly("stat:n,stat:spend", "2,210", "3,3210");
  }

  private void buy(long price) {
    pipeline.produce(0, EVENT.formatted(Instant.now(), price, ",'shop':'a/b c'").strip());
  }

  private void awaitFeature(String feature, long value) {
    try (FootfallClient client = FootfallClient.connect(pipeline.settings.asMap())) {
      await()
          .atMost(Duration.ofMinutes(3))
          .ignoreExceptions()
          .untilAsserted(
              () -> assertThat(client.profiles().get("ann").getLong(feature, -1)).isEqualTo(value));
    }
  }

  private String succeed(String... arguments) throws Exception {
    CommandResult result = JavaProcess.run(footfall(arguments));
    assertThat(result.status()).as(result.out()).isZero();
    return result.out();
  }

  static String fail(ProcessBuilder command) throws Exception {
    CommandResult result = JavaProcess.run(command);
    assertThat(result.status()).as(result.out()).isNotZero();
    assertThat(result.out()).doesNotContain("\tat ");
    return result.out();
  }
}
