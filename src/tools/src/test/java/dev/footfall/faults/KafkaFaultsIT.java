package dev.footfall.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.local.CommandResult;
import dev.footfall.local.Service;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Tests the job when its topic holds bad records, is idle, is unavailable, gains partitions, or
 * loses records.
 */
@Tag("slow")
class KafkaFaultsIT {
  private static final int PRODUCTS = 1_000_000;

  @TempDir Path folder;

  @Test
  void onlyBadRecordsAreDeadLetters() throws Exception {
    try (FaultHarness harness = new FaultHarness(folder, 8).run()) {
      harness.sender.startTraffic(50);
      String oversized = harness.sender.event("x".repeat(900_000), 1).json();
      harness.pipeline.produce(1, null, "{'user_id':", oversized);

      harness.assertExact();
      assertThat(reasons(harness)).containsExactly("tombstone", "malformed", "too_large");
      assertThat(harness.job().lastFailure()).isEmpty();
    }
  }

  @Test
  void anEventOf2099ExpiresNothingWhileOtherPartitionsIdle() throws Exception {
    try (FaultHarness harness = new FaultHarness(folder, 9).run()) {
      harness.sender.sendMixed(200, 20);
      harness.awaitCovered();
      harness.pipeline.produce(
          2, "{'event_id':'f','user_id':'u2','event_type':'pv','event_time':'2099-01-01'}");
      FaultHarness.waitFor("the rejection")
          .until(() -> reasons(harness).equals(List.of("future_time")));
      harness.job().awaitCheckpoint();

      // No row may have an as-of time in the future, and each row must be correct at its as-of
      // time.
      harness.assertExact();
    }
  }

  @Test
  @Tag("long")
  void anIdleTopicDecaysAndTheBacklogOfAKilledBrokerCounts() throws Exception {
    try (FaultHarness harness = new FaultHarness(folder, 10).run()) {
      harness.sender.sendMixed(200, 20);
      harness.awaitCovered();
      harness.awaitCell("marker0", "stat:lately", 0);
      harness.assertDecayedTo(System.currentTimeMillis());

      harness.awaitCovered();
      ServerFaults.freeze(Service.TASKMANAGER);
      harness.sender.sendMixed(5_000, 200);
      harness.sender.flush();
      ServerFaults.kill(Service.KAFKA);
      ServerFaults.thaw();
      // An outage must not be treated as an idle topic, so the clock must not advance.
      try (Connection hbase = harness.pipeline.hbase()) {
        FaultHarness.waitFor("the clock to stay unchanged")
            .atMost(Duration.ofSeconds(20))
            .during(Duration.ofMillis(ReferenceView.SHORT_WINDOW_MILLIS))
            .until(() -> harness.cell(hbase, "marker0", "stat:lately") == 1);
      }
      ServerFaults.restore();
      harness.assertExact();
    }
  }

  @Test
  void aSkewedCatchUpANewPartitionAndTransactionsCountWhatWasCommitted() throws Exception {
    try (FaultHarness harness = new FaultHarness(folder, 11);
        KafkaProducer<String, String> producer =
            EventSender.producer(
                harness.pipeline, Map.of("transactional.id", harness.pipeline.name))) {
      harness
          .kafka
          .createTopics(List.of(new NewTopic(harness.pipeline.name, 4, (short) 1)))
          .all()
          .get();
      for (int i = 20_000; i > 0; i--) {
        harness.sender.send(harness.sender.event("u" + i % 50 * 4, 0, "p" + i % 40, i * 10_000L));
      }
      harness.sender.sendMixed(200, 200);
      harness.run();
      harness
          .kafka
          .createPartitions(Map.of(harness.pipeline.name, NewPartitions.increaseTo(5)))
          .all()
          .get();

      producer.initTransactions();
      for (int round = 0; round < 6; round++) {
        producer.beginTransaction();
        List<SentEvent> events = new ArrayList<>();
        for (int partition = 0; partition < 5; partition++) {
          SentEvent event = harness.sender.event("t" + partition, partition);
          events.add(event.at(producer.send(harness.sender.record(event)).get()));
        }
        if (round % 2 == 0) {
          producer.commitTransaction();
          events.forEach(harness.sender::expect);
        } else {
          producer.abortTransaction();
        }
      }
      // Each partition now ends in an aborted transaction, which must not stop the clock.
      harness.awaitCell("t4", "stat:ever", 3);
      harness.awaitCell("t4", "stat:lately", 0);
      harness.assertExact();
    }
  }

  @Test
  @Tag("long")
  void recordsDeletedBeyondTheSavedOffsetAreRefusedAndAFreshStartKeepsHistory() throws Exception {
    try (FaultHarness harness = new FaultHarness(folder, 12).run()) {
      harness.sender.sendMixed(1_000, 100);
      harness.awaitCovered();
      harness.stop();
      List<SentEvent> read = harness.sender.events();
      harness.sender.sendMixed(200, 100);
      long kept =
          harness.sender.events().stream()
                  .filter(it -> it.partition() == 0)
                  .mapToLong(SentEvent::offset)
                  .max()
                  .orElseThrow()
              + 1;
      harness
          .kafka
          .deleteRecords(
              Map.of(
                  new TopicPartition(harness.pipeline.name, 0), RecordsToDelete.beforeOffset(kept)))
          .all()
          .get();
      harness.sender.forget(it -> it.partition() == 0 && !read.contains(it));

      CommandResult watched =
          harness.pipeline.attempt("run", "--sql", harness.pipeline.sql.toString());

      assertThat(watched.status()).isEqualTo(1);
      assertThat(watched.err()).contains("Kafka has deleted records", "--accept-loss");
      harness.run("--fresh");
      FaultHarness.waitFor("the history")
          .until(() -> !harness.pipeline.run("status").out().contains("filling"));
      harness.assertDecayedTo(0);
      harness.assertExact();
    }
  }

  @Test
  @Tag("long")
  void aUserWithAMillionProductsDelaysNoOtherUser() throws Exception {
    try (FaultHarness harness =
            new FaultHarness(
                    folder,
                    15,
                    "execution.checkpointing.interval",
                    "10 s",
                    "footfall.window.backlog-delay",
                    "1s")
                .run();
        Connection hbase = harness.pipeline.hbase()) {
      for (int i = 0; i < PRODUCTS; i++) {
        harness.sender.send(harness.sender.event("whale", 0, "p" + i, 60_000));
      }
      harness.sender.flush();

      for (int partition = 1; partition < EventSender.PARTITIONS; partition++) {
        harness.sender.send(harness.sender.event("other" + partition, partition));
        harness.awaitCell("other" + partition, "stat:ever", 1);
      }
      assertThat(harness.cell(hbase, "whale", "stat:products"))
          .as("still being counted")
          .isLessThan(PRODUCTS);
      harness.assertExact();
    }
  }

  private static List<String> reasons(FaultHarness harness) {
    return harness.pipeline.deadLetters().stream()
        .map(
            deadLetter ->
                new String(deadLetter.headers().lastHeader("footfall.reason").value(), UTF_8))
        .toList();
  }
}
