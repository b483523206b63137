package dev.footfall.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.footfall.pipeline.topic.Topics;
import dev.footfall.sql.DefinitionCompiler;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Topics of lists are replaced by mirrors, and pass between tables. No event has an id. */
@Tag("long")
class TopicMovesIT {
  private static final long YESTERDAY = System.currentTimeMillis() - Duration.ofDays(1).toMillis();

  @TempDir Path folder;
  private TestPipeline pipeline;
  private Admin kafka;
  private String sql;

  @BeforeEach
  void open() {
    pipeline =
        new TestPipeline(
            folder,
            Map.of("execution.checkpointing.interval", "1 s", "footfall.topic.partitions", "1"));
    kafka = Admin.create(pipeline.settings.kafka());
    sql = "--sql=" + pipeline.sql;
  }

  @AfterEach
  void close() throws Exception {
    kafka.close();
    pipeline.close();
  }

  @Test
  void aMirrorInAListCountsNothingTwice() throws Exception {
    define("@a;@b");
    send("a", 0, 30);
    send("b", 30, 60);
    pipeline.run("run", sql, "--detach", "--parallelism=1");
    awaitCount(60);

    define("@a;@c");
    send("c", 30, 60);
    assertThat(pipeline.attempt("upgrade", sql).err())
        .contains(pipeline.name + "c starts with records that the pipeline has already counted");
    pipeline.run("upgrade", sql, "--start=" + Instant.now());
    send("c", 60, 61);
    awaitCount(61);

    // Topics with the old names and offsets, but new ids, are what another cluster would have.
    pipeline.run("stop");
    kafka.deleteTopics(List.of(pipeline.name + "a", pipeline.name + "c")).all().get();
    await().until(() -> !kafka.listTopics().names().get().contains(pipeline.name + "c"));
    define("@a;@c");
    send("a", 0, 30);
    send("c", 30, 62);
    assertThat(pipeline.attempt("run", sql, "--detach").err()).contains("has already counted");
    pipeline.run("run", sql, "--detach", "--parallelism=1", "--start=same-offsets");
    awaitCount(62);
    assertThat(pipeline.run("verify").err()).contains("Nothing differs.");
  }

  @Test
  void aTopicThatPassesToAnotherTableCountsOnce() throws Exception {
    define("@b");
    Path old =
        Files.writeString(
            folder.resolve("old.jsonl"),
            IntStream.range(-5, 0).mapToObj(TopicMovesIT::event).collect(Collectors.joining("\n")));
    pipeline.run(
        "backfill", sql, "--input=" + old, "--cut-over=" + Instant.ofEpochMilli(YESTERDAY));

    define("@a;@b");
    send("b", 0, 10);
    pipeline.run("run", sql, "--detach", "--parallelism=1");
    awaitCount(15);

    define("@a", "@b");
    pipeline.run("upgrade", sql, "--wait", "--start=" + Instant.now());
    send("b", 10, 12);
    awaitCount(17);
    assertThat(pipeline.run("verify").err()).contains("Nothing differs.");

    define("@a", "@b", "@c");
    send("c", 12, 15);
    pipeline.run("upgrade", sql, "--wait");
    awaitCount(20);
    kafka
        .deleteRecords(
            Map.of(new TopicPartition(pipeline.name + "c", 0), RecordsToDelete.beforeOffset(2)))
        .all()
        .get();
    define("@a;@c", "@b");
    assertThat(pipeline.attempt("upgrade", sql).err())
        .contains("in place of a table that is removed");
  }

  /** Writes a table for each subscription and a view of them all, and creates the topics. */
  private void define(String... subscriptions) throws IOException {
    StringBuilder text = new StringBuilder("SET 'pipeline.name' = '@';");
    for (int i = 0; i < subscriptions.length; i++) {
      text.append(
          "CREATE TABLE t%d (user_id STRING, event_time TIMESTAMP_LTZ(3)) WITH ('connector' = 'footfall', 'format' = 'json', 'topic' = '%s');"
              .formatted(i, subscriptions[i]));
    }
    text.append(
        IntStream.range(0, subscriptions.length)
            .mapToObj(i -> "SELECT user_id FROM t" + i)
            .collect(
                Collectors.joining(
                    " UNION ALL ",
                    "CREATE VIEW user_profile AS SELECT user_id, COUNT(*) AS n FROM (",
                    ") GROUP BY user_id;")));
    Files.writeString(pipeline.sql, text.toString().replace("@", pipeline.name));
    try (Topics topics = new Topics(pipeline.settings)) {
      DefinitionCompiler.compile(pipeline.sql).tables().forEach(topics::ensure);
    }
  }

  private void send(String topic, int first, int end) {
    try (KafkaProducer<String, String> producer =
        new KafkaProducer<>(
            pipeline.settings.kafka(), new StringSerializer(), new StringSerializer())) {
      IntStream.range(first, end)
          .forEach(n -> producer.send(new ProducerRecord<>(pipeline.name + topic, event(n))));
    }
  }

  private static String event(int number) {
    return "{\"user_id\":\"ann\",\"event_time\":%d}".formatted(YESTERDAY + 1_000L * number);
  }

  /** Waits for the count, and checks that it still holds after the job has read everything. */
  private void awaitCount(long events) throws Exception {
    await()
        .atMost(Duration.ofMinutes(1))
        .ignoreExceptions()
        .untilAsserted(() -> assertThat(count()).isEqualTo(events));
    pipeline.awaitCheckpoint();
    assertThat(count()).isEqualTo(events);
  }

  private long count() {
    return pipeline.export("user_profile").get("ann").path("stat:n").asLong();
  }
}
