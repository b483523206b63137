package dev.footfall.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.footfall.history.Explainer;
import dev.footfall.job.TestPipeline;
import dev.footfall.local.CommandResult;
import dev.footfall.sql.DefinitionCompiler;
import dev.footfall.store.Store;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs {@code explain}, {@code verify} and {@code training-set} over stored versions and joins. */
@Tag("long")
class KeyedHistoryIT {
  private static final Instant START =
      Instant.now().truncatedTo(ChronoUnit.HOURS).minusSeconds(86_400);
  private static final String SQL =
      """
      SET 'pipeline.name' = '%1$s';
      CREATE TABLE orders (id INT, user_id STRING, total INT, PRIMARY KEY (id) NOT ENFORCED)
      WITH ('connector' = 'footfall', 'topic' = '%1$s-orders', 'format' = 'debezium-json');
      CREATE TABLE clicks (user_id STRING, event_time TIMESTAMP_LTZ(3), order_id INT)
      WITH ('connector' = 'footfall', 'topic' = '%1$s', 'format' = 'json');
      CREATE VIEW user_profile AS
      SELECT user_id, COUNT(*) AS n, MAX(total) AS most FROM orders GROUP BY user_id;
      CREATE VIEW by_total AS SELECT total, COUNT(*) AS n FROM orders GROUP BY total;
      CREATE VIEW looked AS SELECT user_id, SUM(total) AS total FROM (
        SELECT c.user_id, o.total FROM clicks c
        LEFT JOIN orders FOR SYSTEM_TIME AS OF c.event_time AS o ON o.id = c.order_id
        UNION ALL SELECT user_id, total FROM orders)
      GROUP BY user_id;
      """;

  @TempDir Path folder;

  private TestPipeline pipeline;
  private KafkaProducer<byte[], byte[]> producer;

  @Test
  void theyAgreeWithARunningJob() throws Exception {
    ByteArraySerializer bytes = new ByteArraySerializer();
    try (TestPipeline opened =
            new TestPipeline(folder, Map.of("execution.checkpointing.interval", "2 s"));
        KafkaProducer<byte[], byte[]> kafka =
            new KafkaProducer<>(opened.settings.kafka(), bytes, bytes)) {
      pipeline = opened;
      producer = kafka;
      Files.writeString(pipeline.sql, SQL.formatted(pipeline.name));
      pipeline.run("run", "--sql=" + pipeline.sql, "--detach");
      sendHistory();
      explain();
      trainingSets();
      verifyUnderTraffic();
    }
  }

  /** The last version of order 1 comes too late for both the clicks and the rows. */
  private void sendHistory() throws Exception {
    order(1, at(10), "ann", 50);
    order(2, at(20), "ann", 30);
    order(3, at(20), "cy", 9);
    order(1, at(40), "bob", 70);
    send("-orders", 3, "{'op':'d','before':{'id':3},'source':{'ts_ms':%d}}".formatted(at(50)));
    pipeline.awaitValue("bob", "most", 70);
    pipeline.awaitCheckpoint();
    for (int order : new int[] {1, 99}) {
      send("", 0, "{'user_id':'ann','event_time':%d,'order_id':%d}".formatted(at(35), order));
    }
    await()
        .atMost(Duration.ofMinutes(1))
        .until(() -> pipeline.export("looked").get("ann").path("stat:total").asInt() == 80);
    order(1, at(30), "ann", 60);
    pipeline.awaitCheckpoint();
    pipeline.awaitCheckpoint();
  }

  private void explain() {
    assertThat(pipeline.run("explain", "ann", "most").out())
        .contains("MAX over all time: 1 row", "orders  id=2  user_id=ann  total=30", "They agree.")
        .doesNotContain("id=1");
    assertThat(pipeline.run("explain", "ann", "total", "--view=looked").out())
        .contains("2 records", "order_id=1  orders.total=50", "Recomputed  80", "They agree.");
    assertThat(pipeline.run("explain", "cy", "n").out())
        .contains("0 rows", "(there is no row)", "They agree.");
    assertThat(pipeline.run("explain", "70", "n", "--view=by_total", "--scan").out())
        .contains("user_id=bob", "They agree.");
    try (Store store = Store.open(pipeline.settings)) {
      Explainer explainer =
          Explainer.of(
              store,
              "looked",
              "total",
              stored ->
                  DefinitionCompiler.compile(stored.manifest(), store.catalog().models()::read));
      String line =
          new ExplanationJson(explainer.explain("ann", List.of(), 9, false), 9, false).line();
      JsonNode listed = TestPipeline.json(line).at("/aggregates/0/events");
      assertThat(listed.at("/0/meta:joined/orders.total").asInt()).isEqualTo(50);
      assertThat(listed.at("/1/meta:version_time").asText()).isEqualTo(time(20));
      assertThat(listed.at("/1/user_id").asText()).isEqualTo("ann");
    }
  }

  private void trainingSets() throws IOException {
    Files.write(
        folder.resolve("labels.csv"),
        Stream.concat(
                Stream.of("user_id,as_of"),
                Stream.of(10, 11, 31, 36, 41).map(minute -> "ann," + time(minute)))
            .toList());
    assertThat(trainingSet("--view=looked")).containsExactly("", "50", "90", "140", "80");
    assertThat(trainingSet("--view=looked", "--as-known")).containsOnly("");

    try (Store store = Store.open(pipeline.settings)) {
      int stream =
          store.catalog().histories().streams().stream()
              .filter(each -> each.topic().endsWith("-orders"))
              .findFirst()
              .orElseThrow()
              .id();
      store.catalog().sweeps().recordRemoval(stream, at(11));
    }
    assertThat(attemptTrainingSet("--view=looked").err())
        .contains("For 2 labels", "first complete as_of is " + Instant.ofEpochMilli(at(11) + 1));
  }

  private void verifyUnderTraffic() throws IOException {
    AtomicBoolean sending = new AtomicBoolean(true);
    CompletableFuture<Void> traffic = CompletableFuture.runAsync(() -> sendWhile(sending));
    try {
      assertThat(pipeline.run("verify").err()).contains("Nothing differs");
      pipeline.overwrite("user_profile", "ann", "stat:most", Bytes.toBytes(60));
      pipeline.overwrite("by_total", "9", "stat:n", Bytes.toBytes(1L));
      pipeline.overwrite("by_total", "9", "meta:as_of", Bytes.toBytes(at(30)));
      assertThat(pipeline.run("verify", "--all", "--repair").lines())
          .filteredOn(line -> !line.startsWith(" "))
          .containsExactly(
              "by_total stat:n: 0 mismatched, 0 missing, 1 extra",
              "user_profile stat:most: 1 mismatched, 0 missing, 0 extra");
    } finally {
      sending.set(false);
      traffic.join();
    }
    assertThat(pipeline.export("by_total")).doesNotContainKey("9");
    assertThat(pipeline.export("user_profile").get("ann").get("stat:most").asInt()).isEqualTo(30);
  }

  /** Some of the versions are late, and some are ahead of the clock. */
  private void sendWhile(AtomicBoolean sending) {
    Random random = new Random(3);
    while (sending.get()) {
      long now = System.currentTimeMillis();
      int id = 100 + random.nextInt(300);
      String user = "u" + random.nextInt(400);
      order(id, now + random.nextInt(-20_000, 3_000), user, 100 + random.nextInt(200));
      send("", 0, "{'user_id':'%s','event_time':%d,'order_id':%d}".formatted(user, now, id));
      LockSupport.parkNanos(20_000_000);
    }
  }

  private List<String> trainingSet(String... options) throws IOException {
    CommandResult result = attemptTrainingSet(options);
    assertThat(result.status()).as(result.err()).isZero();
    return Files.readAllLines(folder.resolve("set.csv")).stream()
        .skip(1)
        .map(line -> line.substring(line.lastIndexOf(',') + 1))
        .toList();
  }

  private CommandResult attemptTrainingSet(String... options) {
    return pipeline.attempt(
        Stream.concat(
                Stream.of(
                    "training-set",
                    "--sql=" + pipeline.sql,
                    "--labels=" + folder.resolve("labels.csv"),
                    "--output=" + folder.resolve("set.csv")),
                Stream.of(options))
            .toArray(String[]::new));
  }

  private void order(int id, long time, String user, int total) {
    send(
        "-orders",
        id,
        "{'op':'u','after':{'id':%d,'user_id':'%s','total':%d},'source':{'ts_ms':%d}}"
            .formatted(id, user, total, time));
  }

  private void send(String suffix, int key, String record) {
    byte[] value = record.replace('\'', '"').getBytes(UTF_8);
    producer.send(new ProducerRecord<>(pipeline.name + suffix, key % 2, null, value));
    producer.flush();
  }

  private static long at(int minute) {
    return START.plusSeconds(60L * minute).toEpochMilli();
  }

  private static String time(int minute) {
    return Instant.ofEpochMilli(at(minute)).toString();
  }
}
