package dev.footfall.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.footfall.client.FootfallClient;
import dev.footfall.client.ProfileRow;
import dev.footfall.client.UserEvent;
import dev.footfall.config.Settings;
import dev.footfall.job.TestPipeline;
import dev.footfall.store.Store;
import dev.footfall.store.event.EventKey;
import dev.footfall.store.hbase.Deadline;
import dev.footfall.store.hbase.KeyRange;
import dev.footfall.store.hbase.StoreSettings;
import dev.footfall.store.hbase.TableReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.NamespaceDescriptor;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.ResultScanner;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptor;
import org.apache.hadoop.hbase.io.compress.Compression.Algorithm;
import org.apache.hadoop.hbase.security.User;
import org.apache.hadoop.hbase.security.access.Permission;
import org.apache.hadoop.hbase.security.access.Permission.Action;
import org.apache.hadoop.hbase.security.access.UserPermission;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Follows a pipeline's life on each older release of HBase, as a user who may only read, write and
 * create tables in one namespace.
 */
@Tag("cluster")
class OlderHbaseIT {
  private static final Duration TIMEOUT = Duration.ofMinutes(3);
  private static final LocalDate TODAY = LocalDate.now(ZoneOffset.UTC);
  private static final LocalDate LOADED = TODAY.minusDays(5);
  private static final LocalDate CUT_OVER = TODAY.minusDays(3);
  private static final LocalDate SENT = TODAY.minusDays(2);
  private static final String DEFINITIONS =
      """
      SET 'pipeline.name' = '%s';
      SET 'table.local-time-zone' = 'UTC';
      CREATE TABLE behavior (
        buyer STRING, seller STRING, event_type STRING, event_time TIMESTAMP_LTZ(3), amount INT,
        user_id AS %s
      ) WITH ('connector' = 'footfall', 'topic' = '%s', 'format' = 'json');
      CREATE VIEW %s AS SELECT user_id, %s FROM behavior GROUP BY user_id;
      """;

  @TempDir Path folder;
  private TestPipeline pipeline;
  private Admin superuser;

  /** The master of 2.4 accepts any codec, as if only the region servers lacked SNAPPY. */
  @ParameterizedTest
  @CsvSource({
    "2.2, 2.2.7, true, GZ",
    "2.4, 2.4.18, false, GZ",
    "2.5, 2.5.13-hadoop3, true, SNAPPY"
  })
  void aPipelineLivesItsWholeLife(String line, String version, String masterChecks, Algorithm codec)
      throws Exception {
    try (OlderHbase hbase =
            OlderHbase.start(line, Map.of("hbase.master.check.compression", masterChecks));
        Connection connection = hbase.connectAsSuperuser();
        Admin admin = connection.getAdmin();
        TestPipeline started = new TestPipeline(folder, hbase.clientSettings())) {
      pipeline = started;
      superuser = admin;
      define("COUNT(*) AS n, MAX(amount) AS most");
      aMissingNamespaceIsNamed();
      backfillLoadsFilesWithTheTablesCodec(hbase, codec);
      theJobAddsTheTopicToTheBackfill();
      anUpgradeFillsOneFeatureAndDropsAnother();
      theClientReadsProfilesEventsAndTheIndex();
      oneScanReadsTheRangesOfManyKeys();
      doctorFindsNoFault(version, codec);
      eraseLeavesNoCellWithTheId(connection);
    }
  }

  @Test
  void aCodecThatTheMasterLacksIsReplacedUnlessItWasAskedFor() throws Exception {
    try (OlderHbase hbase =
            OlderHbase.start("2.5", Map.of("hbase.io.compress.snappy.codec", "not.Installed"));
        Connection connection = hbase.connectAsSuperuser();
        Admin admin = connection.getAdmin()) {
      superuser = admin;
      grant(Permission.newBuilder().withActions(Action.values()));
      assertImports(hbase, "auto", Algorithm.GZ);
      assertImports(hbase, "lz4", Algorithm.LZ4);
      assertThat(hbase.codecsOfBulkLoadedFiles()).containsOnly(Algorithm.GZ, Algorithm.LZ4);
      assertThat(importWith(hbase, "snappy").err()).contains("cannot compress tables with SNAPPY");
    }
  }

  @Test
  void theOldestReleaseCreatesANamespaceAndRefusesSnappy() throws Exception {
    try (OlderHbase hbase = OlderHbase.start("2.2", Map.of());
        Connection connection = hbase.connectAsSuperuser();
        Admin admin = connection.getAdmin()) {
      superuser = admin;
      grant(Permission.newBuilder().withActions(Action.values()));
      assertImports(hbase, "none", Algorithm.NONE);
      // HBase words its first refusal of a codec differently from the later ones.
      for (int attempt = 0; attempt < 2; attempt++) {
        assertThat(importWith(hbase, "snappy").err())
            .contains("cannot compress tables with SNAPPY", "footfall.table.compression");
      }
      assertThat(codecs("with_snappy")).isEmpty();
    }
  }

  private void aMissingNamespaceIsNamed() throws IOException {
    CommandResult refused = pipeline.attempt("run", "--sql=" + pipeline.sql, "--detach");
    assertThat(refused.status()).isOne();
    assertThat(refused.err()).contains("create_namespace '" + namespace() + "'");

    superuser.createNamespace(NamespaceDescriptor.create(namespace()).build());
    grant(Permission.newBuilder(namespace()).withActions(Action.READ, Action.WRITE, Action.CREATE));
  }

  private void backfillLoadsFilesWithTheTablesCodec(OlderHbase hbase, Algorithm codec)
      throws IOException {
    Path history = file(sale("gone-ann", LOADED, 5), sale("bob", LOADED, 20));
    assertThat(
            pipeline
                .run(
                    "backfill",
                    "--sql=" + pipeline.sql,
                    "--input=" + history,
                    "--cut-over=" + CUT_OVER)
                .err())
        .contains("Stored 2 events");

    assertThat(codecs(namespace())).containsOnly(codec);
    assertThat(hbase.codecsOfBulkLoadedFiles()).containsOnly(codec);
  }

  private void theJobAddsTheTopicToTheBackfill() {
    pipeline.run("run", "--sql=" + pipeline.sql, "--detach");
    pipeline.produce(0, sale("gone-ann", SENT, 7), sale("bob", SENT, 3), sale("cy", SENT, 1));
    expect("n", Map.of("gone-ann", 2, "bob", 2, "cy", 1));
    expect("most", Map.of("gone-ann", 7, "bob", 20, "cy", 1));
  }

  private void anUpgradeFillsOneFeatureAndDropsAnother() throws IOException {
    define("COUNT(*) AS n, SUM(amount) AS spent");
    pipeline.run("upgrade", "--sql=" + pipeline.sql, "--wait");
    expect("spent", Map.of("gone-ann", 12, "bob", 23, "cy", 1));
    pipeline.run("verify", "--all");
  }

  private void theClientReadsProfilesEventsAndTheIndex() {
    try (FootfallClient client = FootfallClient.connect(pipeline.settings.asMap())) {
      List<ProfileRow> rows = client.profiles().within(TIMEOUT).getAll(List.of("bob", "nobody"));
      assertThat(rows).extracting(row -> row.getLong("n", -1)).containsExactly(2L, 0L);
      assertThat(rows).extracting(row -> row.getLong("spent", -1)).containsExactly(23L, -1L);
      List<UserEvent> events = client.events("bob").within(TIMEOUT).page(10).items();
      assertThat(events).extracting(event -> event.fields().get("amount")).containsExactly(3, 20);
    }
    assertThat(buyers(LOADED)).containsExactlyInAnyOrder("gone-ann", "bob");
    assertThat(buyers(SENT)).containsExactlyInAnyOrder("gone-ann", "bob", "cy");
  }

  /** A keyed table is read in this way, and its rows have the keys and families of events. */
  private void oneScanReadsTheRangesOfManyKeys() {
    List<KeyRange> ranges =
        Stream.concat(Stream.of("bob", "cy"), IntStream.range(0, 40).mapToObj(i -> "nobody" + i))
            .map(EventKey::range)
            .toList();
    try (Store store = Store.open(pipeline.settings)) {
      TableReader events = store.reader(store.names().events());
      Map<KeyRange, List<Result>> pages = events.firstPages(ranges, 8, Deadline.in(TIMEOUT));
      List<List<Result>> alone =
          events.read(ranges.stream().map(KeyRange::scan).toList(), Deadline.in(TIMEOUT));
      assertThat(alone.get(0)).hasSize(2);
      assertThat(ranges.stream().map(pages::get).toList()).hasToString(alone.toString());
    }
  }

  private void doctorFindsNoFault(String version, Algorithm codec) {
    String report = pipeline.run("doctor").out();
    assertThat(report)
        .contains("HBase " + version + "; region servers: 1", "MB in 2 regions")
        .doesNotContain("alter");
    assertThat(report.contains("New tables get GZ")).isEqualTo(codec == Algorithm.GZ);
  }

  /** The id is in the user's own rows, in the archives, and in an event of the seller. */
  private void eraseLeavesNoCellWithTheId(Connection connection) throws IOException {
    Path sellers =
        Files.writeString(
            folder.resolve("sellers.sql"),
            DEFINITIONS.formatted("sellers", "seller", pipeline.name, "shops", "COUNT(*) AS n"));
    Path history = file(sale("gone-ann", LOADED, 5));
    pipeline.run("backfill", "--sql=" + sellers, "--input=" + history, "--cut-over=" + CUT_OVER);
    pipeline.run("archive", "--where=n = 2");
    assertThat(tablesWith("gone-ann", connection))
        .contains("user_profile", "user_event_behavior", "user_event_index", "user_event_archive");

    assertThat(pipeline.run("erase", "gone-ann", "--yes").err())
        .contains("1 profile rows, 2 events", "Took the id out of 1 events");

    assertThat(tablesWith("gone-ann", connection)).isEmpty();
    assertThat(pipeline.run("events", "north").lines()).hasSize(1);
    pipeline.produce(0, sale("cy", SENT, 2));
    expect("spent", Map.of("bob", 23, "cy", 3));
  }

  private void assertImports(OlderHbase hbase, String setting, Algorithm codec) throws IOException {
    CommandResult result = importWith(hbase, setting);
    assertThat(result.status()).as(result.err()).isZero();
    assertThat(codecs("with_" + setting)).containsOnly(codec);
    assertThat(LocalCluster.run(settings(hbase, setting), "get", "7").out()).contains("Ely");
  }

  private CommandResult importWith(OlderHbase hbase, String codec) throws IOException {
    Path people = Files.writeString(folder.resolve("people.csv"), "user_id,city\n7,Ely\n");
    return LocalCluster.run(settings(hbase, codec), "import", "--input=" + people, "--bulk");
  }

  /** Each codec has its own namespace. */
  private static Settings settings(OlderHbase hbase, String codec) {
    return new Settings(hbase.clientSettings())
        .with(Map.of("footfall.namespace", "with_" + codec, "footfall.table.compression", codec));
  }

  private void grant(Permission.Builder permission) throws IOException {
    String user = User.getCurrent().getShortName();
    // The master creates the table of permissions after it has started.
    await()
        .atMost(TIMEOUT)
        .ignoreExceptionsInstanceOf(IOException.class)
        .until(() -> superuser.isTableAvailable(TableName.valueOf("hbase:acl")));
    superuser.grant(new UserPermission(user, permission.build()), false);
    await()
        .atMost(TIMEOUT)
        .until(() -> superuser.hasUserPermissions(user, List.of(permission.build())).get(0));
  }

  private void define(String features) throws IOException {
    Files.writeString(
        pipeline.sql,
        DEFINITIONS.formatted(pipeline.name, "buyer", pipeline.name, "user_profile", features));
  }

  private void expect(String feature, Map<String, Integer> values) {
    await()
        .atMost(TIMEOUT)
        .pollInterval(Duration.ofSeconds(1))
        .untilAsserted(
            () -> {
              Map<String, Integer> stored = new TreeMap<>();
              pipeline
                  .export("user_profile")
                  .forEach((user, row) -> stored.put(user, row.path("stat:" + feature).asInt(-1)));
              assertThat(stored).isEqualTo(values);
            });
  }

  private List<String> buyers(LocalDate date) {
    return pipeline.run("users", "--type=buy", "--date=" + date).lines();
  }

  private List<Algorithm> codecs(String namespace) throws IOException {
    return superuser.listTableDescriptors().stream()
        .filter(table -> table.getTableName().getNamespaceAsString().equals(namespace))
        .map(TableDescriptor::getColumnFamilies)
        .flatMap(Stream::of)
        .map(family -> family.getCompressionType())
        .toList();
  }

  private List<String> tablesWith(String text, Connection connection) throws IOException {
    List<String> found = new ArrayList<>();
    for (TableName name : superuser.listTableNamesByNamespace(namespace())) {
      try (Table table = connection.getTable(name);
          ResultScanner rows = table.getScanner(new Scan())) {
        for (Result row : rows) {
          for (Cell cell : row.rawCells()) {
            if (Bytes.contains(row.getRow(), Bytes.toBytes(text))
                || Bytes.contains(CellUtil.cloneValue(cell), Bytes.toBytes(text))) {
              found.add(name.getQualifierAsString());
            }
          }
        }
      }
    }
    return found;
  }

  private String namespace() {
    return pipeline.settings.get(StoreSettings.NAMESPACE);
  }

  private Path file(String... events) throws IOException {
    return Files.write(Files.createTempFile(folder, "events", ".jsonl"), List.of(events));
  }

  private static String sale(String buyer, LocalDate date, int amount) {
    return """
        {"buyer":"%s","seller":"north","event_type":"buy","event_time":"%s 12:00:00","amount":%d}"""
        .formatted(buyer, date, amount);
  }
}
