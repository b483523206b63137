package dev.footfall.job;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.footfall.cluster.ClusterJob;
import dev.footfall.cluster.FlinkCluster;
import dev.footfall.local.Installation;
import dev.footfall.store.hbase.StoreSettings;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.apache.hadoop.hbase.NamespaceDescriptor;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptorBuilder;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Table;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Tests a user's upgrade to this release. It resumes from the tables, topic and savepoint that an
 * earlier release left in savepoints/shop, and compares the values with those that DuckDB computes
 * from the same events.
 */
@Tag("slow")
class SavedPipelineIT {
  private static final Path SHOP = Installation.find().root().resolve("savepoints/shop");
  private static final String NAME = "saved_shop";
  private static final Duration TIMEOUT = Duration.ofSeconds(90);

  /**
   * A DuckDB query for one user's features at an as-of time. It needs no upper time bound, because
   * no event is later than its row's as-of time.
   */
  private static final String PROFILE =
      """
      WITH e AS (
        SELECT *, t - lag(t) OVER (ORDER BY t) AS gap, %2$d AS T0 FROM events WHERE user_id = '%1$s'),
      p AS (SELECT product_id, count(*) AS n FROM e GROUP BY ALL),
      k AS (SELECT event_type, sum(quantity)::INT AS units, max(t) AS t FROM e GROUP BY ALL)
      SELECT
        sum(quantity)::INT AS units, count(DISTINCT device.build) AS builds,
        arg_max(device.os, t) AS last_os, count(*) AS events,
        count(*) FILTER (t >= T0 - 604800000) AS last_week,
        count(*) FILTER (t < T0 - 604800000) AS earlier,
        count(DISTINCT product_id) AS products, sum(price) FILTER (event_type = 'buy') AS spend,
        avg(price) AS mean, min(price) AS cheapest, max(product_id) AS greatest_product,
        var_pop(price) AS var_population, var_samp(price) AS var_sample,
        stddev_pop(price) AS deviation_population, stddev_samp(price) AS deviation_sample,
        skewness(price) AS skew, kurtosis(price) AS kurt, median(price) AS middle,
        arg_min(product_id, t) AS first_product, list(product_id ORDER BY t)[:3] AS first_three,
        arg_max(product_id, t) AS last_product,
        list(product_id ORDER BY t DESC)[:200] AS last_products,
        (SELECT list(event_type ORDER BY t DESC)[:2] FROM k) AS last_types,
        list(quantity ORDER BY quantity DESC)[:3] AS largest,
        list(quantity ORDER BY quantity)[:3] AS smallest,
        (SELECT list(product_id ORDER BY n DESC, product_id)[:2] FROM p) AS favourites,
        (SELECT map(list(product_id), list(n)) FROM p) AS by_product,
        (SELECT map(list(event_type), list(units)) FROM k) AS units_by_type,
        1 + count(*) FILTER (gap > 1800000) AS sessions,
        sum(price * pow(0.5, (T0 // 3600000 - t // 3600000) / (3650 * 24))) AS decayed,
        count(DISTINCT product_id) AS about_products, quantile_disc(price, 0.9) AS about_p90
        %3$s
      FROM e
      """;

  @TempDir Path folder;
  private TestPipeline pipeline;
  private java.sql.Connection duck;

  static Stream<Path> samples() throws IOException {
    return Files.list(SHOP).filter(Files::isDirectory);
  }

  @BeforeEach
  void open() throws SQLException {
    // The duplicate memory is long, so that the sample's event ids are remembered however old the
    // sample becomes.
    pipeline =
        new TestPipeline(
            folder,
            Map.of(
                "footfall.topic.partitions", "2",
                "footfall.events.duplicate-memory", "30000d",
                "execution.checkpointing.interval", "1 s"));
    duck = DriverManager.getConnection("jdbc:duckdb:");
  }

  @AfterEach
  void close() throws Exception {
    duck.close();
    try (FlinkCluster flink = new FlinkCluster(pipeline.settings)) {
      flink.find(FootfallJob.name(NAME)).ifPresent(ClusterJob::cancel);
    }
  }

  @ParameterizedTest
  @MethodSource("samples")
  void itResumesAndTakesANewFeature(Path sample) throws Exception {
    String sql = "--sql=" + Files.copy(SHOP.resolve("shop.sql"), pipeline.sql);
    List<String> counted = restoreServers(sample, sql);
    assertThat(pipeline.run("get", "dee", "--json").out()).contains("\"stat:units\":\"filling\"");

    pipeline.run("run", sql, "--from=" + sample, "--parallelism=1", "--detach");
    awaitValues(counted, "");

    List<String> fresh =
        List.of(
            event("n1", "max", "buy", "2024-03-02T12:00:00.500Z"),
            event("n2", "bob", "cart", "2024-03-05T00:00:00Z"),
            event("n3", "eve", "wish", Instant.ofEpochMilli(System.currentTimeMillis())));
    List<String> sent = new ArrayList<>();
    sent.add(event("e29", "bob", "pv", "2024-03-02T03:11:01Z"));
    sent.add(event("e1", "ann", "pv", "2024-02-27T00:00:40Z"));
    sent.add(event("n4", "eve", "wish", "2024-03-03T00:00:00Z"));
    sent.addAll(fresh);
    pipeline.run("send", sql, "--input=" + Files.write(folder.resolve("more.jsonl"), sent));
    counted.addAll(fresh);
    awaitValues(counted, "");

    Files.writeString(
        pipeline.sql,
        Files.readString(pipeline.sql)
            .replace("cost AS", "city STRING, cost AS")
            .replace("AS events,", "AS events, VALUE_COUNTS(city) AS cities,"));
    pipeline.run("upgrade", sql);
    awaitValues(counted, ", histogram(city) AS cities");
    assertTheReadersWork();
  }

  @ParameterizedTest
  @MethodSource("samples")
  void itTakesThreeMoreTables(Path sample) throws Exception {
    String sql = "--sql=" + Files.copy(SHOP.resolve("shop.sql"), pipeline.sql);
    List<String> counted = restoreServers(sample, sql);
    String file = Files.readString(pipeline.sql);
    StringBuilder tables = new StringBuilder();
    StringBuilder union = new StringBuilder("SELECT user_id, event_type FROM behavior");
    List<String> send = new ArrayList<>(List.of("send", sql));
    for (String table : List.of("calls", "returns", "reviews")) {
      tables.append(
          "CREATE TABLE `%s` (user_id STRING, event_time TIMESTAMP_LTZ(3)) WITH ('connector' = 'footfall', 'topic' = '%s_%1$s', 'format' = 'csv');\n"
              .formatted(table, pipeline.name));
      union.append(" UNION ALL SELECT user_id, event_type FROM `").append(table).append('`');
      send.add(
          "--input=%s=%s"
              .formatted(
                  table,
                  Files.writeString(
                      folder.resolve(table + ".csv"), "user_id,event_time\nann,2024-03-01\n")));
    }
    Files.writeString(
        pipeline.sql,
        file.replace("CREATE VIEW user_profile", tables + "CREATE VIEW user_profile")
            + "CREATE VIEW contacts AS SELECT user_id, COUNT(*) AS n, COUNT(DISTINCT event_type) AS kinds FROM ("
            + union
            + ") GROUP BY user_id;");
    pipeline.run(send.toArray(String[]::new));

    assertThat(pipeline.run("plan", sql, "--from=" + sample).out())
        .containsPattern("stat:spend +kept")
        .containsPattern("stat:kinds +added");
    pipeline.run("run", sql, "--from=" + sample, "--parallelism=1", "--detach");
    awaitValues(counted, "");
    List<String> expected =
        texts(
            "SELECT concat_ws(' ', user_id, count(*) + 3 * (user_id = 'ann')::INT, count(DISTINCT event_type) + 3 * (user_id = 'ann')::INT) FROM events GROUP BY user_id");
    await()
        .atMost(TIMEOUT)
        .untilAsserted(
            () ->
                assertThat(cells("contacts", "user_id", "stat:n", "stat:kinds"))
                    .containsExactlyInAnyOrderElementsOf(expected));
  }

  /**
   * Gives HBase and Kafka what they had when the sample was made, and returns the events that
   * count.
   */
  private List<String> restoreServers(Path sample, String sql) throws Exception {
    loadTables(sample.resolve("tables.tsv.gz"));
    deleteTopic();
    pipeline.run("send", sql, "--input=" + SHOP.resolve("events.jsonl"));
    pipeline.run("send", sql, "--input=" + SHOP.resolve("during-fill.jsonl"));
    List<String> counted = new ArrayList<>();
    for (String file : List.of("backfill.jsonl", "events.jsonl", "during-fill.jsonl")) {
      counted.addAll(Files.readAllLines(SHOP.resolve(file)));
    }
    counted.removeIf(event -> event.contains("\"eve\""));

    return counted;
  }

  private void assertTheReadersWork() {
    // Only a timer from the savepoint can have emptied this idle user's window.
    assertThat(pipeline.run("get", "dee", "--json").out()).contains("\"stat:last_week\":0,");
    assertThat(pipeline.run("get", "ann", "--json").out()).contains("\"base:age\":31");
    assertThat(pipeline.run("get", "ann", "--archive", "--json").out())
        .contains("\"stat:events\":8,");
    assertThat(pipeline.run("events", "ann", "--archive", "--json").lines()).hasSize(8);
    assertThat(pipeline.run("events", "ann", "--json").lines())
        .hasSize(10)
        .last()
        .asString()
        .contains("\"e1\"", "2024-02-27T00:00:40Z", "91.17", "\"os\":\"web\"");
    assertThat(pipeline.run("events", "eve", "--json").lines()).hasSize(1);
    assertThat(pipeline.run("explain", "ann", "units", "--view=user_profile").out())
        .contains("10 events", "They agree.");
    assertThat(pipeline.run("verify").err()).contains("Checking 5 users");
  }

  private static String event(String id, String user, String type, Object time) {
    return """
        {"event_id":"%s","user_id":"%s","event_type":"%s","event_time":"%s","product_id":"p1",\
        "quantity":25,"price":12.5,"device":{"os":"tv","build":10},"city":"Ely"}"""
        .formatted(id, user, type, time);
  }

  private void awaitValues(List<String> events, String addedFeatures) throws Exception {
    try (Statement statement = duck.createStatement()) {
      statement.execute(
          """
          CREATE OR REPLACE TABLE events AS
          SELECT DISTINCT *, epoch_ms(event_time::TIMESTAMP) AS t FROM '%s'"""
              .formatted(Files.write(folder.resolve("counted.jsonl"), events)));
    }
    await()
        .atMost(TIMEOUT)
        .pollInterval(Duration.ofMillis(500))
        .untilAsserted(
            () -> {
              assertProfiles(addedFeatures);
              assertOtherViews();
            });
  }

  private void assertProfiles(String addedFeatures) throws SQLException {
    Map<String, JsonNode> rows = pipeline.export("user_profile");
    assertThat(rows.keySet())
        .containsExactlyInAnyOrderElementsOf(texts("SELECT DISTINCT user_id FROM events"));
    for (Map.Entry<String, JsonNode> row : rows.entrySet()) {
      long asOf = Instant.parse(row.getValue().get("meta:as_of").asText()).toEpochMilli();
      String query = PROFILE.formatted(row.getKey(), asOf, addedFeatures);
      JsonNode expected =
          TestPipeline.json(texts("SELECT to_json(r) FROM (" + query + ") r").get(0));
      for (Map.Entry<String, JsonNode> feature : expected.properties()) {
        String name = feature.getKey();
        JsonNode stored = row.getValue().path("stat:" + name);
        if (feature.getValue().isNumber() && stored.isNumber()) {
          assertThat(stored.asDouble())
              .as("%s of %s", name, row.getKey())
              .isCloseTo(
                  feature.getValue().asDouble(),
                  withinPercentage(name.startsWith("about_") ? 5 : 1e-6));
        } else {
          assertThat(stored).as("%s of %s", name, row.getKey()).isEqualTo(feature.getValue());
        }
      }
    }
  }

  /**
   * Compares the other two views. The row of the type 'wish' is skipped, because only the erased
   * user has that type, and the row is not keyed by user.
   */
  private void assertOtherViews() throws SQLException {
    assertThat(
            cells("type_profile", "event_type", "stat:units", "stat:users")
                .filter(row -> !row.startsWith("wish")))
        .containsExactlyInAnyOrderElementsOf(
            texts(
                """
                SELECT concat_ws(' ', event_type, sum(quantity), count(DISTINCT user_id))
                FROM events WHERE event_type <> 'wish' GROUP BY event_type"""));
    assertThat(cells("user_type", "user_id", "event_type", "stat:n"))
        .containsExactlyInAnyOrderElementsOf(
            texts(
                "SELECT concat_ws(' ', user_id, event_type, count(*)) FROM events GROUP BY user_id, event_type"));
  }

  private Stream<String> cells(String view, String... names) {
    return pipeline.run("export", view).lines().stream()
        .map(TestPipeline::json)
        .map(row -> Stream.of(names).map(name -> row.path(name).asText()).collect(joining(" ")));
  }

  private List<String> texts(String query) throws SQLException {
    List<String> texts = new ArrayList<>();
    try (Statement statement = duck.createStatement();
        ResultSet rows = statement.executeQuery(query)) {
      while (rows.next()) {
        texts.add(rows.getString(1));
      }
    }
    return texts;
  }

  /**
   * Loads the tables from a dump. They are created without a TTL, so that the cells can keep their
   * old timestamps without expiring.
   */
  private void loadTables(Path dump) throws IOException {
    Map<String, List<String[]>> tables;
    try (InputStream in = new GZIPInputStream(Files.newInputStream(dump))) {
      tables =
          new String(in.readAllBytes(), UTF_8)
              .lines()
              .map(line -> line.split("\t", -1))
              .collect(Collectors.groupingBy(line -> line[0]));
    }
    try (Connection hbase = pipeline.hbase();
        Admin admin = hbase.getAdmin()) {
      admin.createNamespace(
          NamespaceDescriptor.create(pipeline.settings.get(StoreSettings.NAMESPACE)).build());
      for (Map.Entry<String, List<String[]>> lines : tables.entrySet()) {
        TableName name = pipeline.table(lines.getKey());
        TableDescriptorBuilder layout = TableDescriptorBuilder.newBuilder(name);
        lines.getValue().stream()
            .filter(line -> line.length == 2)
            .forEach(line -> layout.setColumnFamily(ColumnFamilyDescriptorBuilder.of(line[1])));
        admin.createTable(layout.build());
        try (Table table = hbase.getTable(name)) {
          table.put(
              lines.getValue().stream()
                  .filter(line -> line.length > 2)
                  .map(SavedPipelineIT::put)
                  .toList());
        }
      }
    }
  }

  private static Put put(String[] cell) {
    return new Put(Bytes.toBytesBinary(cell[2]))
        .addColumn(
            Bytes.toBytes(cell[1]),
            Bytes.toBytesBinary(cell[3]),
            Long.parseLong(cell[5]),
            Bytes.toBytesBinary(cell[4]));
  }

  private void deleteTopic() throws Exception {
    try (var admin = org.apache.kafka.clients.admin.Admin.create(pipeline.settings.kafka())) {
      if (admin.listTopics().names().get().contains(NAME)) {
        admin.deleteTopics(List.of(NAME)).all().get();
        await().until(() -> !admin.listTopics().names().get().contains(NAME));
      }
    }
  }
}
