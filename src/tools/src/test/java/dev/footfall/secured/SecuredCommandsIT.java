package dev.footfall.secured;

import static dev.footfall.secured.SecuredCluster.OUTSIDER;
import static dev.footfall.secured.SecuredCluster.PIPELINE;
import static dev.footfall.secured.SecuredCluster.READER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.footfall.client.FootfallClient;
import dev.footfall.config.Settings;
import dev.footfall.job.TestPipeline;
import dev.footfall.local.CommandResult;
import dev.footfall.local.JavaProcess;
import dev.footfall.store.Store;
import dev.footfall.store.hbase.Login;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs the commands under Kerberos, each in a JVM of its own, with the least permissions. CI runs
 * the tag {@code secured}.
 */
@Tag("cluster")
@Tag("secured")
class SecuredCommandsIT {
  private static final String VIEW =
      "CREATE VIEW user_profile AS SELECT user_id, COUNT(*) AS n%s FROM behavior GROUP BY user_id;";
  private static final String EVENT =
      "{\"user_id\":\"%s\",\"event_type\":\"buy\",\"event_time\":\"%s\",\"price\":%d}";
  private static final Instant NOW = Instant.now().truncatedTo(ChronoUnit.SECONDS);

  private static SecuredCluster cluster;
  private static TestPipeline pipeline;
  private static Settings reader;
  private static Settings outsider;

  @TempDir Path folder;

  /** Ann has one live event and one backfilled, which a feature added by an upgrade sums. */
  @BeforeAll
  static void runBackfillAndUpgrade(@TempDir Path folder) throws Exception {
    cluster = SecuredCluster.shared();
    String namespace = cluster.createNamespace();
    reader = cluster.settings(READER, namespace);
    outsider = cluster.settings(OUTSIDER, namespace);
    pipeline =
        new TestPipeline(
            folder,
            cluster
                .settings(PIPELINE, namespace)
                .with(Map.of("execution.checkpointing.interval", "2 s")));
    String sql = "--sql=" + pipeline.sql;
    pipeline.define("price BIGINT", VIEW.formatted(""));
    succeed(pipeline.settings, "run", sql, "--detach");
    pipeline.produce(0, EVENT.formatted("ann", NOW, 5), EVENT.formatted("bob", NOW, 1), "not JSON");
    awaitFeature("ann", "n", 1);

    String old = EVENT.formatted("ann", NOW.minus(3, ChronoUnit.DAYS), 70);
    String input = "--input=" + Files.writeString(folder.resolve("old.jsonl"), old);
    succeed(pipeline.settings, "backfill", sql, input, "--cut-over=" + NOW.minusSeconds(3_600));
    pipeline.define("price BIGINT", VIEW.formatted(", SUM(price) AS spend"));
    succeed(pipeline.settings, "upgrade", sql);
    awaitFeature("ann", "spend", 75);
  }

  @AfterAll
  static void stop() throws Exception {
    if (pipeline != null) {
      pipeline.close();
    }
  }

  @Test
  void planReadsASavepointOnHdfs() throws Exception {
    String savepoint;
    try (Store store = Store.open(pipeline.settings)) {
      savepoint = store.catalog().job(pipeline.name).orElseThrow().from();
    }
    assertThat(savepoint).startsWith("hdfs://store/");
    assertThat(succeed(pipeline.settings, "plan", "--sql=" + pipeline.sql, "--from=" + savepoint))
        .containsPattern("stat:n +kept")
        .containsPattern("stat:spend +(new|added)");
  }

  @Test
  void verifyComparesEveryRow() throws Exception {
    assertThat(succeed(pipeline.settings, "verify", "--all")).contains("Nothing differs.");
  }

  @Test
  void theSqlClientScansAView() throws Exception {
    Path script =
        Files.writeString(
            folder.resolve("query.sql"),
            "SET 'execution.runtime-mode' = 'batch';\n"
                + "SELECT MAX(spend) + 1000 FROM user_profile;");
    assertThat(
            succeed(
                pipeline.settings.with(Map.of("parallelism.default", "1")),
                "sql",
                "-f",
                "" + script))
        .contains("1075");
  }

  @Test
  void eraseRemovesAUser() throws Exception {
    awaitFeature("bob", "spend", 1);
    succeed(pipeline.settings, "erase", "bob", "--yes");
    assertThat(pipeline.export("user_profile")).containsOnlyKeys("ann");
  }

  @Test
  void aReaderNeedsOnlyToRead() throws Exception {
    assertThat(succeed(reader, "get", "ann")).contains("75");
    assertThat(succeed(reader, "events", "ann")).contains("70");
  }

  @Test
  void aTicketFromKinitNeedsNoKeytab() throws Exception {
    Map<String, String> own = reader.asMap();
    own.keySet().removeAll(Set.of(Login.KEYTAB, Login.PRINCIPAL));
    ProcessBuilder get = cluster.footfall(new Settings(own), "get", "ann");
    get.environment().put("KRB5CCNAME", cluster.kdc.kinit(READER));
    assertThat(JavaProcess.run(get).out()).contains("spend", "75");
  }

  @Test
  void theDoctorFindsNothingWrong() throws Exception {
    assertThat(succeed(pipeline.settings, "doctor")).contains(pipeline.name);
  }

  @Test
  void siteFilesCanDescribeTheCluster() throws Exception {
    SecuredHbase.writeSite(folder.resolve("hbase-site.xml"), cluster.hbase.clientSettings());
    Map<String, String> own = reader.asMap();
    own.keySet().removeAll(cluster.hbase.clientSettings().keySet());
    own.remove("footfall.site-files");
    own.put(Login.KEYTAB, "${env:READER_KEYTAB}");
    // Should the file be ignored, the command still looks only at this cluster's ZooKeeper.
    own.putAll(reader.under("hbase.zookeeper."));
    ProcessBuilder get = cluster.footfall(new Settings(own), "get", "ann");
    get.environment().put("HBASE_CONF_DIR", folder.toString());
    get.environment().put("READER_KEYTAB", cluster.kdc.keytab(READER));

    assertThat(JavaProcess.run(get).out()).contains("spend", "75");
  }

  @Test
  void aMissingPermissionIsNamed() throws Exception {
    assertThat(fail(outsider, "get", "ann")).contains("Insufficient permissions", OUTSIDER, "READ");
    Settings noKafka = pipeline.settings.with(outsider.under("kafka."));
    Path events = Files.writeString(folder.resolve("events.jsonl"), EVENT.formatted("eve", NOW, 1));
    assertThat(fail(noKafka, "send", "--sql=" + pipeline.sql, "--input=" + events))
        .containsIgnoringCase("authoriz")
        .contains(pipeline.name);
  }

  @Test
  void aWrongLoginIsNamed() throws Exception {
    assertThat(fail(reader.with(Map.of(Login.PRINCIPAL, "raeder")), "get", "ann"))
        .contains("Cannot log in as raeder", "no key for that principal");
    assertThat(fail(reader.with(Map.of(Login.KEYTAB, "/no/such.keytab")), "get", "ann"))
        .contains("Cannot read the keytab /no/such.keytab");
    assertThat(fail(reader.with(Map.of("hbase.security.authentication", "simple")), "get", "ann"))
        .contains("hbase.security.authentication");
  }

  @Test
  void aWrongServerPrincipalIsNamed() throws Exception {
    String wrong = Kdc.principal("hbse/localhost");
    Settings settings = reader.with(Map.of("hbase.regionserver.kerberos.principal", wrong));
    assertThat(fail(settings, "get", "ann")).contains("hbase.regionserver.kerberos.principal");
  }

  private static void awaitFeature(String user, String feature, long value) {
    try (FootfallClient client = FootfallClient.connect(reader.asMap())) {
      await()
          .atMost(Duration.ofMinutes(3))
          .ignoreExceptions()
          .untilAsserted(
              () -> assertThat(client.profiles().get(user).getLong(feature, -1)).isEqualTo(value));
    }
  }

  private static String succeed(Settings settings, String... arguments) throws Exception {
    CommandResult result = JavaProcess.run(cluster.footfall(settings, arguments));
    assertThat(result.status()).as(result.out()).isZero();
    return result.out();
  }

  private static String fail(Settings settings, String... arguments) throws Exception {
    CommandResult result = JavaProcess.run(cluster.footfall(settings, arguments));
    assertThat(result.status()).as(result.out()).isNotZero();
    assertThat(result.out()).doesNotContain("\tat ");
    return result.out();
  }
}
