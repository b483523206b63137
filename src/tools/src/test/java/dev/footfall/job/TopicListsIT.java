package dev.footfall.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.footfall.store.Store;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * One table reads one topic, then a list, then a pattern. Each purchase is a power of ten, so the
 * sum shows what counted.
 */
@Tag("long")
class TopicListsIT {
  private TestPipeline pipeline;

  @Test
  void aTableKeepsItsStateWhileItsTopicsChange(@TempDir Path folder) throws Exception {
    try (TestPipeline opened =
            new TestPipeline(
                folder,
                Map.of(
                    "execution.checkpointing.interval",
                    "1 s",
                    "footfall.topic.partitions",
                    "1",
                    "kafka.partition.discovery.interval.ms",
                    "1000"));
        Admin kafka = Admin.create(opened.settings.kafka())) {
      pipeline = opened;
      String name = pipeline.name;
      deploy("run", "'topic' = '@-eu'", "");
      buy("eu", "a", 1);
      pipeline.awaitValue("ann", "spend", 1);

      deploy("upgrade", "'topic' = '@-us;@-eu'", "");
      buy("us", "a", 1);
      buy("us", "b", 10);
      buy("eu", "c", 100);
      pipeline.awaitValue("ann", "spend", 111);

      anotherTableCannotTakeOverATopic(name);

      deploy("upgrade", "'topic-pattern'  = '@-.*'", "");
      kafka.createTopics(List.of(new NewTopic(name + "-asia", 2, (short) 1))).all().get();
      buy("asia", "d", 1_000);
      buy("asia", "e", "\"10,000\"");
      pipeline.awaitValue("ann", "spend", 1_111);
      await()
          .atMost(Duration.ofMinutes(1))
          .untilAsserted(
              () ->
                  assertThat(pipeline.run("dead-letters", "--reason=wrong_type").out())
                      .contains("10,000"));
      pipeline.awaitCheckpoint();

      // A deleted topic of a pattern must not stop the clock.
      kafka.deleteTopics(List.of(name + "-us")).all().get();
      buy("asia", "f", 100_000);
      pipeline.awaitValue("ann", "spend", 101_111);
      pipeline.awaitValue("ann", "latest", 0);
      aDeletedTopicLeavesThePipelineCurrent();

      deploy("upgrade", "'topic' = '@-asia'", ", SUM(2 * price) AS twice");
      buy("asia", "g", 1_000_000);
      pipeline.awaitValue("ann", "spend", 1_101_111);
      pipeline.awaitValue("ann", "twice", 2_202_222);
      assertThat(pipeline.run("verify").err()).contains("Nothing differs.");

      pipeline.run("stop");
      pipeline.run("run", "--sql=" + pipeline.sql, "--detach", "--fresh", "--parallelism=1");
      buy("asia", "h", 10_000_000);
      pipeline.awaitValue("ann", "spend", 11_101_111);
    }
  }

  private void aDeletedTopicLeavesThePipelineCurrent() {
    pipeline.run("upgrade", "--sql=" + pipeline.sql, "--parallelism=2");
    long upgraded = System.currentTimeMillis();
    try (Store store = Store.open(pipeline.settings)) {
      await()
          .atMost(Duration.ofMinutes(1))
          .until(() -> store.catalog().currentAt(pipeline.name) > upgraded);
    }
  }

  private void anotherTableCannotTakeOverATopic(String name) throws IOException {
    String split =
        Files.readString(pipeline.sql).replace(name + "-us;", "")
            + "CREATE TABLE us (user_id STRING, event_time TIMESTAMP_LTZ(3)) WITH ('connector' = 'footfall', 'format' = 'json', 'topic' = '%s-us');"
                .formatted(name);
    assertThat(pipeline.attempt("upgrade", "--sql=" + Files.writeString(pipeline.sql, split)).err())
        .contains("behavior keeps the events that it has read from " + name + "-us");
  }

  private void deploy(String command, String topics, String more) throws IOException {
    pipeline.define(
        "event_id STRING, price BIGINT",
        "CREATE VIEW user_profile AS SELECT user_id, SUM(price) AS spend, COUNT(*) FILTER (WHERE event_time >= AGO('3s')) AS latest%s FROM behavior GROUP BY user_id;"
            .formatted(more));
    Files.writeString(
        pipeline.sql,
        Files.readString(pipeline.sql)
            .replace("'topic' = '" + pipeline.name + "'", topics.replace("@", pipeline.name)));
    pipeline.run(
        command,
        "--sql=" + pipeline.sql,
        command.equals("run") ? "--detach" : "--wait",
        "--parallelism=1");
  }

  private void buy(String region, String id, Object price) {
    try (KafkaProducer<String, String> producer =
        new KafkaProducer<>(
            pipeline.settings.kafka(), new StringSerializer(), new StringSerializer())) {
      producer.send(
          new ProducerRecord<>(
              pipeline.name + "-" + region,
              "{\"event_id\":\"%s\",\"user_id\":\"ann\",\"event_type\":\"buy\",\"event_time\":%d,\"price\":%s}"
                  .formatted(id, System.currentTimeMillis(), price)));
    }
  }
}
