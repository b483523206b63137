package dev.footfall.job;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.footfall.local.CommandResult;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Tests the streaming job, submitted from the job jar, against real Kafka, HBase and Flink servers.
 */
class LiveJobIT {
  private static final Duration TIMEOUT = Duration.ofSeconds(60);

  private static TestPipeline pipeline;

  @BeforeAll
  static void start(@TempDir Path folder) throws Exception {
    pipeline = new TestPipeline(folder, Map.of());
    pipeline.define(
        "product_id STRING",
        """
        CREATE VIEW user_profile AS SELECT user_id, COUNT(*) AS ever,
          COUNT(*) FILTER (WHERE event_time >= AGO('8s')) AS just_now
        FROM behavior GROUP BY user_id;
        CREATE VIEW product_profile AS SELECT product_id,
          COUNT(DISTINCT user_id) FILTER (WHERE event_time >= AGO('8s', '1s')) AS viewers
        FROM behavior GROUP BY product_id;
        """);
    pipeline.run("run", "--sql", pipeline.sql.toString(), "--detach");
  }

  @AfterAll
  static void stop() throws Exception {
    pipeline.close();
  }

  @Test
  void aSingleEventArrivesAndThenDecaysOnTheIdleTopic() {
    long time = System.currentTimeMillis();
    pipeline.produce(
        0, "{'user_id':'lone','event_type':'pv','product_id':'hat','event_time':" + time + "}");

    JsonNode first = await().atMost(TIMEOUT).until(() -> profile("lone"), row -> row != null);
    assertThat(first.get("stat:ever").asInt()).isEqualTo(1);
    assertThat(first.get("stat:just_now").asInt()).isEqualTo(asOf(first) <= time + 8_000 ? 1 : 0);

    JsonNode later =
        await()
            .atMost(TIMEOUT)
            .until(() -> profile("lone"), row -> row.get("stat:just_now").asInt() == 0);
    assertThat(later.get("stat:ever").asInt()).isEqualTo(1);
    assertThat(asOf(later)).isBetween(time + 8_001, System.currentTimeMillis());
    await()
        .atMost(TIMEOUT)
        .until(
            () -> pipeline.export("product_profile").get("hat").get("stat:viewers").asInt() == 0);
    assertThat(pipeline.run("events", "lone").lines()).hasSize(1);
  }

  @Test
  void badRecordsBecomeDeadLettersAndTheJobContinues() {
    String future = "{'user_id':'x','event_type':'pv','event_time':'2099-01-01'}";
    pipeline.produce(
        1,
        "{'user_id':",
        null,
        future,
        "{'user_id':'next','event_type':'pv','event_time':'2020-01-01'}");

    await()
        .atMost(TIMEOUT)
        .until(() -> profile("next") != null && pipeline.deadLetters().size() == 3);
    assertThat(pipeline.deadLetters())
        .extracting(
            deadLetter ->
                new String(deadLetter.headers().lastHeader("footfall.reason").value(), UTF_8),
            deadLetter -> new String(deadLetter.key(), UTF_8),
            deadLetter -> deadLetter.value() == null ? null : new String(deadLetter.value(), UTF_8))
        .containsExactlyInAnyOrder(
            tuple("malformed", "1@0", "{\"user_id\":"),
            tuple("tombstone", "1@1", null),
            tuple("future_time", "1@2", future.replace('\'', '"')));
  }

  @Test
  void aSecondJobOfThePipelineIsRefused() {
    CommandResult second = pipeline.attempt("run", "--sql", pipeline.sql.toString(), "--detach");

    assertThat(second.status()).isEqualTo(1);
    assertThat(second.err()).contains("Pipeline '" + pipeline.name + "' already runs");
  }

  private static JsonNode profile(String user) {
    return pipeline.export("user_profile").get(user);
  }

  private static long asOf(JsonNode row) {
    return Instant.parse(row.get("meta:as_of").asText()).toEpochMilli();
  }
}
