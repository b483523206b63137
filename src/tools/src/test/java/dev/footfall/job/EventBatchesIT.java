package dev.footfall.job;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Each record holds several events of one instant. Each price is a power of ten, so the sum shows
 * what counted.
 */
@Tag("slow")
class EventBatchesIT {
  private static final long LAST_WEEK = System.currentTimeMillis() - Duration.ofDays(7).toMillis();

  private TestPipeline pipeline;

  @Test
  void everyEventOfARecordCountsOnce(@TempDir Path folder) throws Exception {
    try (TestPipeline opened =
        new TestPipeline(folder, Map.of("execution.checkpointing.interval", "1 s"))) {
      pipeline = opened;
      deploy("run", "INT", "", "--detach");
      send(
          folder,
          "{\"price\": 1}, {\"price\": 10}, {\"id\": \"a\", \"price\": 100}, {\"id\": \"a\", \"price\": 100}");
      send(folder, "{\"price\": 1000}, {\"price\": 10000000000}");
      send(folder, "");
      pipeline.awaitValue("ann", "spend", 111);
      await()
          .atMost(Duration.ofMinutes(1))
          .untilAsserted(
              () ->
                  assertThat(pipeline.run("dead-letters", "--reason=wrong_type").out())
                      .contains("event 2 of 2"));

      deploy("upgrade", "BIGINT", ", SUM(2 * price) AS twice", "--wait");
      pipeline.awaitValue("ann", "twice", 222);
      pipeline.run("dead-letters", "--resend");
      pipeline.awaitValue("ann", "spend", 10_000_001_111L);

      // The job then reads a record again whose events it has stored already.
      String savepoint = pipeline.run("stop").out().strip();
      deploy("run", "BIGINT", "", "--detach");
      send(folder, "{\"id\": \"b\", \"price\": 10000}, {\"id\": \"c\", \"price\": 100000}");
      pipeline.awaitValue("ann", "spend", 10_000_111_111L);
      pipeline.run("stop");
      deploy("run", "BIGINT", "", "--detach", "--from=" + savepoint);
      send(folder, "{\"price\": 1000000}");
      pipeline.awaitValue("ann", "spend", 10_001_111_111L);

      pipeline.awaitCheckpoint();
      assertThat(pipeline.run("events", "ann", "--json").out().lines()).hasSize(8);
      assertThat(pipeline.run("verify").err()).contains("Nothing differs.");
    }
  }

  private void deploy(String command, String price, String more, String... options)
      throws IOException {
    Files.writeString(
        pipeline.sql,
        """
        SET 'pipeline.name' = '%1$s';
        CREATE TABLE behavior (user_id STRING, event_time TIMESTAMP_LTZ(3), event_id STRING, price %2$s)
        WITH ('connector' = 'footfall', 'topic' = '%1$s', 'format' = 'json', 'events-in' = 'items',
          'fields.event_id' = 'items.id', 'fields.price' = 'items.price');
        CREATE VIEW user_profile AS SELECT user_id, SUM(price) AS spend%3$s FROM behavior GROUP BY user_id;
        """
            .formatted(pipeline.name, price, more));
    pipeline.run(
        Stream.concat(
                Stream.of(command, "--sql=" + pipeline.sql, "--parallelism=1"), Stream.of(options))
            .toArray(String[]::new));
  }

  private void send(Path folder, String items) throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("batch.jsonl"),
            "{\"user_id\": \"ann\", \"event_time\": %d, \"items\": [%s]}"
                .formatted(LAST_WEEK, items));
    pipeline.run("send", "--sql=" + pipeline.sql, "--input=" + file);
  }
}
