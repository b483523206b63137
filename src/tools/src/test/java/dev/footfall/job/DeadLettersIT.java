package dev.footfall.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.footfall.local.CommandResult;
import dev.footfall.pipeline.deadletter.Resender;
import dev.footfall.pipeline.topic.RecordHeaders;
import dev.footfall.schema.EventTable;
import dev.footfall.sql.DefinitionCompiler;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.Properties;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("slow")
class DeadLettersIT {
  private static final String VIEW =
      "CREATE VIEW user_profile AS SELECT user_id, COUNT(*) AS n FROM behavior GROUP BY user_id;";

  @Test
  void aRejectedRecordCountsOnceHoweverOftenItIsDeadLetteredResentOrReplayed(@TempDir Path folder)
      throws Exception {
    try (TestPipeline pipeline = new TestPipeline(folder, Map.of())) {
      String sql = "--sql=" + pipeline.sql;
      pipeline.define("price INT", VIEW);
      pipeline.run("run", sql, "--detach");
      pipeline.produce(0, buy("u", "1"), buy("u", "2.5"), buy("u", "3.5"), buy("u", "'x'"), null);
      await().atMost(Duration.ofSeconds(60)).until(() -> pipeline.deadLetters().size() == 4);
      duplicateADeadLetterAndLeaveAResendHalfDone(pipeline);

      pipeline.define("price DOUBLE", VIEW);
      pipeline.run("stop");
      pipeline.run("run", sql, "--detach");
      assertThat(pipeline.run("dead-letters", "--reason=wrong_type", "--json").lines())
          .map(TestPipeline::json)
          .map(
              deadLetter ->
                  deadLetter.get("position").asText() + " " + deadLetter.get("state").asText())
          .containsExactly("0@1 ready", "0@2 ready", "0@3 still_rejected");

      EventTable table = DefinitionCompiler.compile(pipeline.sql).onlyTable();
      try (Resender overtaken = new Resender(table, pipeline.settings)) {
        assertThat(pipeline.run("dead-letters", "--resend").err()).contains("Sent 2 records");
        overtaken.send(
            new TopicPartition(table.topic(), 0),
            RecordHeaders.read(pipeline.deadLetters().get(0)));
        assertThatThrownBy(overtaken::commit).hasMessageContaining("has taken over");
      }
      CommandResult again = pipeline.run("dead-letters", "--resend", "--json");
      assertThat(again.err()).contains("Sent 0 records", "1 cannot be sent again");
      assertThat(again.out().replace('"', '\'').lines())
          .containsExactly(
              "{'reason':'tombstone','ready':0,'still_rejected':0,'unsendable':1,'sent':0}",
              "{'reason':'wrong_type','ready':0,'still_rejected':1,'unsendable':0,'sent':2}");
      pipeline.produce(0, buy("u", "4"), buy("resent", "0"));
      assertCountAfter("resent", 4, pipeline);

      pipeline.close();
      pipeline.produce(0, buy("u", "5"), buy("replayed", "0"));
      pipeline.run("run", sql, "--fresh", "--detach");
      assertCountAfter("replayed", 5, pipeline);
      assertThat(pipeline.run("dead-letters", "--resend").err()).contains("Sent 0 records");
    }
  }

  private static String buy(String user, String price) {
    return "{'user_id':'%s','event_type':'buy','event_time':'2024-03-19','price':%s}"
        .formatted(user, price);
  }

  /**
   * Waits for the marker user's event, and asserts the count of the user u. The marker follows all
   * of u's records in their partition, so they have all been processed by then.
   */
  private static void assertCountAfter(String marker, int count, TestPipeline pipeline) {
    await()
        .atMost(Duration.ofSeconds(60))
        .untilAsserted(
            () -> {
              Map<String, JsonNode> rows = pipeline.export("user_profile");
              assertThat(rows).containsKeys(marker, "u");
              assertThat(rows.get("u").get("stat:n").asInt()).isEqualTo(count);
              assertThat(pipeline.run("events", marker).lines()).hasSize(1);
              assertThat(pipeline.run("events", "u").lines()).hasSize(count);
            });
  }

  private static void duplicateADeadLetterAndLeaveAResendHalfDone(TestPipeline pipeline) {
    ConsumerRecord<byte[], byte[]> deadLetter = pipeline.deadLetters().get(0);
    Function<String, ProducerRecord<byte[], byte[]>> copy =
        topic ->
            new ProducerRecord<>(
                topic, 0, deadLetter.key(), deadLetter.value(), deadLetter.headers());
    ByteArraySerializer bytes = new ByteArraySerializer();
    Properties properties = pipeline.settings.kafka();
    try (KafkaProducer<byte[], byte[]> sink = new KafkaProducer<>(properties, bytes, bytes)) {
      sink.send(copy.apply(deadLetter.topic()));
    }
    properties.put("transactional.id", "footfall-resend-" + pipeline.name);
    KafkaProducer<byte[], byte[]> killed = new KafkaProducer<>(properties, bytes, bytes);
    killed.initTransactions();
    killed.beginTransaction();
    killed.send(copy.apply(pipeline.name));
    killed.flush();
    killed.close(Duration.ZERO);
  }
}
