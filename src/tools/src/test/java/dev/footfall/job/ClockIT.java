package dev.footfall.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.footfall.store.Store;
import dev.footfall.store.meta.Heartbeat;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests a streaming job's clock and heartbeats, on a topic whose records have no append time. */
@Tag("long")
class ClockIT {
  private static final long MINUTE = 60_000;

  private TestPipeline pipeline;

  @BeforeEach
  void start(@TempDir Path folder) throws Exception {
    pipeline =
        new TestPipeline(
            folder,
            Map.of(
                "execution.checkpointing.interval",
                "1 s",
                "execution.checkpointing.min-pause",
                "500 ms",
                "parallelism.default",
                "2"));
    try (Admin admin = Admin.create(pipeline.settings.kafka())) {
      admin.createTopics(List.of(new NewTopic(pipeline.name, 2, (short) 1))).all().get();
    }
    pipeline.define(
        "product_id STRING",
        """
        CREATE VIEW visits AS
        SELECT user_id, COUNT(*) AS ever,
          COUNT(*) FILTER (WHERE event_time >= AGO('2m')) AS recent
        FROM behavior GROUP BY user_id;
        """);
    run();
  }

  @AfterEach
  void stop() throws Exception {
    pipeline.close();
  }

  @Test
  void windowsEndNowOnceTheTopicIsReadToItsEnd() {
    pipeline.produce(0, event("ann", System.currentTimeMillis() - 10 * MINUTE));

    awaitCounts("ann", 1, 0);
  }

  @Test
  void anEventDatedAheadWaitsForItsTime() {
    long now = System.currentTimeMillis();
    pipeline.produce(0, event("ann", now + 4 * MINUTE), event("bob", now + 4 * MINUTE));
    pipeline.produce(0, Collections.nCopies(50, event("ann", now)).toArray(String[]::new));
    awaitCounts("ann", 50, 50);
    assertThat(asOf("ann")).isLessThanOrEqualTo(System.currentTimeMillis());
    assertThat(pipeline.export("visits")).containsOnlyKeys("ann");

    long soon = System.currentTimeMillis() + 3_000;
    pipeline.produce(0, event("ann", soon));
    awaitCounts("ann", 51, 51);
    assertThat(asOf("ann")).isBetween(soon + 1, System.currentTimeMillis());
  }

  @Test
  void recordsBehindAnOpenTransactionAreUnreadEvenAfterARestart() throws Exception {
    Properties properties = pipeline.settings.kafka();
    properties.put("transactional.id", pipeline.name);
    properties.put("transaction.timeout.ms", "300000");
    StringSerializer text = new StringSerializer();
    try (KafkaProducer<String, String> producer = new KafkaProducer<>(properties, text, text);
        Store store = Store.open(pipeline.settings)) {
      eventually().until(() -> currentAt(store, 0) > 0);
      producer.initTransactions();
      producer.beginTransaction();
      String held = event("ann", System.currentTimeMillis()).replace('\'', '"');
      producer.send(new ProducerRecord<>(pipeline.name, 0, null, held)).get();
      long opened = System.currentTimeMillis();
      pipeline.produce(0, event("ann", opened));

      eventually().until(() -> currentAt(store, 1) > opened + 4_000);
      assertThat(currentAt(store, 0)).isBetween(opened - MINUTE, opened);
      pipeline.produce(1, event("bob", opened - MINUTE));
      awaitCounts("bob", 1, 1);
      assertThat(asOf("bob")).as("the clock").isLessThan(opened + 3_000);
      eventually().until(() -> status().path("lag_records").asLong() == 2);

      pipeline.run("stop");
      run();
      long restarted = System.currentTimeMillis();
      eventually().until(() -> currentAt(store, 1) > restarted + 2_000);
      assertThat(currentAt(store, 0)).isBetween(opened - MINUTE, opened);

      producer.commitTransaction();
      eventually().until(() -> currentAt(store, 0) > restarted);
      assertThat(pipeline.export("visits").get("ann").get("stat:ever").asInt()).isEqualTo(2);
    }
  }

  private void run() {
    pipeline.run("run", "--sql", pipeline.sql.toString(), "--detach");
  }

  private JsonNode status() {
    return TestPipeline.json(pipeline.run("status", "--json").out());
  }

  private long currentAt(Store store, int partition) {
    return store.catalog().heartbeats(pipeline.name).stream()
        .filter(heartbeat -> heartbeat.partition() == partition)
        .mapToLong(Heartbeat::currentAt)
        .findAny()
        .orElse(0);
  }

  private void awaitCounts(String user, int ever, int recent) {
    eventually()
        .untilAsserted(
            () ->
                assertThat(pipeline.export("visits").get(user))
                    .isNotNull()
                    .asString()
                    .contains("\"stat:ever\":%d,\"stat:recent\":%d,".formatted(ever, recent)));
  }

  private long asOf(String user) {
    return Instant.parse(pipeline.export("visits").get(user).get("meta:as_of").asText())
        .toEpochMilli();
  }

  private static ConditionFactory eventually() {
    return await().atMost(Duration.ofSeconds(30)).pollInterval(Duration.ofMillis(500));
  }

  private static String event(String user, long time) {
    return "{'user_id':'%s','event_type':'pv','event_time':%d}".formatted(user, time);
  }
}
