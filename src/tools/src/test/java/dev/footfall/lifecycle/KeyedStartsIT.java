package dev.footfall.lifecycle;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.footfall.admin.Archive;
import dev.footfall.job.TestPipeline;
import dev.footfall.store.Store;
import dev.footfall.store.event.StoredEvent;
import dev.footfall.store.hbase.KeyRange;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Starts, changes and inspects pipelines that have a keyed table. */
@Tag("long")
class KeyedStartsIT {
  private static final String BY_ID = "PRIMARY KEY (id) NOT ENFORCED";
  private static final String COUNTS =
      "CREATE VIEW user_profile AS SELECT user_id, COUNT(*) AS n FROM orders GROUP BY user_id;";

  @TempDir Path folder;

  @Test
  void aDumpStandsForTheRecordsThatKafkaHasDeleted() throws Exception {
    try (TestPipeline pipeline =
        new TestPipeline(folder, Map.of("footfall.table.version-retention", "3s"))) {
      String sql = define(pipeline, BY_ID, COUNTS);
      String topic = createTopic(pipeline, Map.of());
      send(pipeline, false, "1 ann", "2 ann", "3 bob", "2 bob", "4 bob", "4");
      try (Admin admin = Admin.create(pipeline.settings.kafka())) {
        admin
            .deleteRecords(Map.of(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(2)))
            .all()
            .get();
      }
      assertThat(pipeline.attempt("run", sql, "--detach").err())
          .contains("no longer has the first records");

      Path dump = Files.writeString(folder.resolve("dump.csv"), "id,user_id\n1,ann\n2,ann\n");
      pipeline.run("backfill", sql, "--input=" + dump);
      assertThat(pipeline.run("get", "--table=orders", "2").out()).contains("ann");
      pipeline.run("run", sql, "--detach", "--parallelism=1", "--start=latest");

      pipeline.awaitValue("bob", "n", 2);
      pipeline.awaitValue("ann", "n", 1);
      try (Store store = Store.open(pipeline.settings)) {
        await()
            .atMost(Duration.ofMinutes(1))
            .untilAsserted(
                () -> assertThat(rows(store)).containsExactlyInAnyOrder("1 ann", "2 bob", "3 bob"));
      }
      assertThat(pipeline.attempt("doctor").out())
          .contains("keyed_row_versions", "cleanup.policy=compact");
      // A fill counts as finished only once a checkpoint has it.
      await()
          .atMost(Duration.ofMinutes(1))
          .untilAsserted(
              () ->
                  assertThat(pipeline.run("status").out())
                      .contains("RUNNING")
                      .doesNotContain("Incomplete"));
      assertThat(pipeline.run("ddl").out()).contains("user_profile");
      pipeline.run("archive", "--where=n > 0");
      pipeline.run("upgrade", sql, "--rebuild=user_profile", "--wait");
      pipeline.awaitValue("bob", "n", 2);
      assertThat(pipeline.run("verify").err()).contains("Nothing differs.");
    }
  }

  @Test
  void anotherKeyOrLostDeletionsNeedAFreshStart() throws Exception {
    try (TestPipeline pipeline = new TestPipeline(folder, Map.of())) {
      String sql = define(pipeline, BY_ID, COUNTS);
      createTopic(pipeline, Map.of("cleanup.policy", "compact", "delete.retention.ms", "1"));
      send(pipeline, false, "1 ann", "1 bob", "2 bob");
      pipeline.run("run", sql, "--detach", "--parallelism=1");
      pipeline.awaitValue("bob", "n", 2);
      assertThat(pipeline.attempt("doctor").out()).doesNotContain("is compacted");
      define(pipeline, "version_time TIMESTAMP_LTZ(3), " + BY_ID, COUNTS);
      assertThat(pipeline.attempt("upgrade", sql).err()).contains("run --fresh");
      define(pipeline, BY_ID, COUNTS);
      pipeline.run("stop");

      send(pipeline, false, "3 bob");
      pipeline.run("plan", sql, "--preflight");
      // The marker of a transaction leaves a hole among the offsets, as compaction does.
      send(pipeline, true, "4 bob");
      send(pipeline, false, "5 cy");
      assertThat(pipeline.attempt("run", sql, "--detach").err())
          .contains("delete.retention.ms", "run --fresh");

      define(pipeline, "PRIMARY KEY (id, user_id) NOT ENFORCED", COUNTS);
      assertThat(pipeline.attempt("run", sql, "--detach").err())
          .contains("primary key", "run --fresh");
      pipeline.run("run", sql, "--detach", "--parallelism=1", "--fresh");
      pipeline.awaitValue("bob", "n", 4);
      pipeline.awaitValue("ann", "n", 1);
      pipeline.awaitCheckpoint();
      assertThat(pipeline.run("get", "--table=orders", "--json", "1", "ann", "1", "bob").lines())
          .hasSize(2);
      assertThat(pipeline.run("verify").err()).contains("Nothing differs.");
    }
  }

  @Test
  void anUpgradeAddsAKeyedTableAndAJoinToBackfilledEvents() throws Exception {
    String clicks =
        """
        CREATE TABLE clicks (user_id STRING, order_id INT, event_time TIMESTAMP_LTZ(3))
        WITH ('connector' = 'footfall', 'topic' = '%s-clicks', 'format' = 'csv');
        CREATE VIEW user_profile AS SELECT c.user_id, COUNT(*) AS n %s GROUP BY c.user_id;
        """;
    try (TestPipeline pipeline = new TestPipeline(folder, Map.of())) {
      String sql =
          "--sql="
              + Files.writeString(
                  pipeline.sql,
                  "SET 'pipeline.name' = '%s';".formatted(pipeline.name)
                      + clicks.formatted(pipeline.name, "FROM clicks AS c"));
      Path events =
          Files.writeString(
              folder.resolve("clicks.csv"),
              "user_id,order_id,event_time\nann,1,2024-03-01\nann,2,2024-03-01\n");
      pipeline.run("backfill", sql, "--input=" + events, "--cut-over=2024-04-01");
      pipeline.run("run", sql, "--detach", "--parallelism=1");
      pipeline.awaitValue("ann", "n", 2);

      define(
          pipeline,
          BY_ID,
          clicks.formatted(
              pipeline.name,
              ", COUNT(o.user_id) AS known FROM clicks AS c LEFT JOIN orders FOR SYSTEM_TIME AS OF c.event_time AS o ON o.id = c.order_id"));
      pipeline.run(
          "backfill",
          sql,
          "--input=orders=" + Files.writeString(folder.resolve("dump.csv"), "id,user_id\n1,bob\n"));
      pipeline.run("upgrade", sql, "--wait");

      pipeline.awaitValue("ann", "known", 1);
      pipeline.awaitCheckpoint();
      assertThat(pipeline.run("verify").err()).contains("Nothing differs.");
      pipeline.run("archive", "--where=n > 0");
      try (Store store = Store.open(pipeline.settings);
          Stream<StoredEvent> archived = new Archive(store).events("ann")) {
        assertThat(archived).map(row -> row.event().joined().size()).containsExactly(1, 1);
      }
    }
  }

  private static List<String> rows(Store store) {
    try (Stream<StoredEvent> rows = store.versions().scan(KeyRange.ALL)) {
      return rows.map(row -> row.event().user() + " " + row.event().values().get("user_id"))
          .toList();
    }
  }

  private static String define(TestPipeline pipeline, String key, String rest) throws IOException {
    return "--sql="
        + Files.writeString(
            pipeline.sql,
            """
            SET 'pipeline.name' = '%1$s';
            CREATE TABLE orders (id INT, user_id STRING, %2$s)
            WITH ('connector' = 'footfall', 'topic' = '%1$s', 'format' = 'json');
            %3$s
            """
                .formatted(pipeline.name, key, rest));
  }

  private static String createTopic(TestPipeline pipeline, Map<String, String> configs)
      throws Exception {
    try (Admin admin = Admin.create(pipeline.settings.kafka())) {
      admin
          .createTopics(List.of(new NewTopic(pipeline.name, 1, (short) 1).configs(configs)))
          .all()
          .get();
    }
    return pipeline.name;
  }

  /** Sends rows that are written as an id and a user. An id alone is a tombstone. */
  private static void send(TestPipeline pipeline, boolean inTransaction, String... rows)
      throws Exception {
    Properties properties = pipeline.settings.kafka();
    if (inTransaction) {
      properties.put("transactional.id", pipeline.name);
    }
    ByteArraySerializer bytes = new ByteArraySerializer();
    try (KafkaProducer<byte[], byte[]> producer = new KafkaProducer<>(properties, bytes, bytes)) {
      if (inTransaction) {
        producer.initTransactions();
        producer.beginTransaction();
      }
      for (String row : rows) {
        String[] parts = row.split(" ", -1);
        byte[] value =
            parts.length == 1
                ? null
                : "{\"id\":%s,\"user_id\":\"%s\"}".formatted(parts[0], parts[1]).getBytes(UTF_8);
        producer.send(new ProducerRecord<>(pipeline.name, parts[0].getBytes(UTF_8), value)).get();
      }
      if (inTransaction) {
        producer.commitTransaction();
      }
    }
  }
}
