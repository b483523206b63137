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

/** The topic holds bad records, goes quiet, goes away, grows, and loses records. */
@Tag("slow")
class KafkaFaultsIT {
  private static final int PRODUCTS = 1_000_000;

  @TempDir Path folder;

  @Test
  void onlyBadRecordsAreDeadLetters() throws Exception {
    try (Rig rig = new Rig(folder, 8).run()) {
      rig.ledger.flow(50);
      String oversized = rig.ledger.event("x".repeat(900_000), 1).json();
      rig.pipeline.produce(1, null, "{'user_id':", oversized);

      rig.assertExact();
      assertThat(reasons(rig)).containsExactly("tombstone", "malformed", "too_large");
      assertThat(rig.job().lastFailure()).isEmpty();
    }
  }

  @Test
  void anEventOf2099ExpiresNothingWhileOtherPartitionsIdle() throws Exception {
    try (Rig rig = new Rig(folder, 9).run()) {
      rig.ledger.sendMixed(200, 20);
      rig.awaitCovered();
      rig.pipeline.produce(
          2, "{'event_id':'f','user_id':'u2','event_type':'pv','event_time':'2099-01-01'}");
      Rig.patiently("the rejection").until(() -> reasons(rig).equals(List.of("future_time")));
      rig.job().awaitCheckpoint();

      // No row may be as of the future, and each must be right for its instant.
      rig.assertExact();
    }
  }

  @Test
  void aQuietTopicDecaysAndTheBacklogOfAKilledBrokerCounts() throws Exception {
    try (Rig rig = new Rig(folder, 10).run()) {
      rig.ledger.sendMixed(200, 20);
      rig.awaitCovered();
      rig.awaitCell("marker0", "stat:lately", 0);
      rig.assertDecayedTo(System.currentTimeMillis());

      rig.awaitCovered();
      Servers.freeze(Service.TASKMANAGER);
      rig.ledger.sendMixed(5_000, 200);
      rig.ledger.flush();
      Servers.kill(Service.KAFKA);
      Servers.thaw();
      // An outage is not quiet time.
      try (Connection hbase = rig.pipeline.hbase()) {
        Rig.patiently("the clock to stand")
            .atMost(Duration.ofSeconds(20))
            .during(Duration.ofMillis(Answer.LATELY))
            .until(() -> rig.cell(hbase, "marker0", "stat:lately") == 1);
      }
      Servers.restore();
      rig.assertExact();
    }
  }

  @Test
  void aSkewedCatchUpANewPartitionAndTransactionsCountWhatWasCommitted() throws Exception {
    try (Rig rig = new Rig(folder, 11);
        KafkaProducer<String, String> producer =
            Ledger.producer(rig.pipeline, Map.of("transactional.id", rig.pipeline.name))) {
      rig.kafka.createTopics(List.of(new NewTopic(rig.pipeline.name, 4, (short) 1))).all().get();
      for (int i = 20_000; i > 0; i--) {
        rig.ledger.send(rig.ledger.event("u" + i % 50 * 4, 0, "p" + i % 40, i * 10_000L));
      }
      rig.ledger.sendMixed(200, 200);
      rig.run();
      rig.kafka
          .createPartitions(Map.of(rig.pipeline.name, NewPartitions.increaseTo(5)))
          .all()
          .get();

      producer.initTransactions();
      for (int round = 0; round < 6; round++) {
        producer.beginTransaction();
        List<Sent> events = new ArrayList<>();
        for (int partition = 0; partition < 5; partition++) {
          Sent event = rig.ledger.event("t" + partition, partition);
          events.add(event.at(producer.send(rig.ledger.record(event)).get()));
        }
        if (round % 2 == 0) {
          producer.commitTransaction();
          events.forEach(rig.ledger::note);
        } else {
          producer.abortTransaction();
        }
      }
      // Each partition now ends in an aborted transaction, which must not stop the clock.
      rig.awaitCell("t4", "stat:ever", 3);
      rig.awaitCell("t4", "stat:lately", 0);
      rig.assertExact();
    }
  }

  @Test
  void recordsDeletedBeyondTheSavedOffsetAreRefusedAndAFreshStartKeepsHistory() throws Exception {
    try (Rig rig = new Rig(folder, 12).run()) {
      rig.ledger.sendMixed(1_000, 100);
      rig.awaitCovered();
      rig.stop();
      List<Sent> read = rig.ledger.events();
      rig.ledger.sendMixed(200, 100);
      long kept =
          rig.ledger.events().stream()
                  .filter(it -> it.partition() == 0)
                  .mapToLong(Sent::offset)
                  .max()
                  .orElseThrow()
              + 1;
      rig.kafka
          .deleteRecords(
              Map.of(new TopicPartition(rig.pipeline.name, 0), RecordsToDelete.beforeOffset(kept)))
          .all()
          .get();
      rig.ledger.forget(it -> it.partition() == 0 && !read.contains(it));

      CommandResult watched = rig.pipeline.attempt("run", "--sql", rig.pipeline.sql.toString());

      assertThat(watched.status()).isEqualTo(1);
      assertThat(watched.err()).contains("Retention has taken records", "--accept-loss");
      rig.run("--fresh");
      Rig.patiently("the history")
          .until(() -> !rig.pipeline.run("status").out().contains("filling"));
      rig.assertDecayedTo(0);
      rig.assertExact();
    }
  }

  @Test
  void aUserWithAMillionProductsHoldsUpNobody() throws Exception {
    try (Rig rig =
            new Rig(
                    folder,
                    15,
                    "execution.checkpointing.interval",
                    "10 s",
                    "footfall.window.backlog-delay",
                    "1s")
                .run();
        Connection hbase = rig.pipeline.hbase()) {
      for (int i = 0; i < PRODUCTS; i++) {
        rig.ledger.send(rig.ledger.event("whale", 0, "p" + i, 60_000));
      }
      rig.ledger.flush();

      for (int partition = 1; partition < Ledger.PARTITIONS; partition++) {
        rig.ledger.send(rig.ledger.event("other" + partition, partition));
        rig.awaitCell("other" + partition, "stat:ever", 1);
      }
      assertThat(rig.cell(hbase, "whale", "stat:products"))
          .as("still being counted")
          .isLessThan(PRODUCTS);
      rig.assertExact();
    }
  }

  private static List<String> reasons(Rig rig) {
    return rig.pipeline.deadLetters().stream()
        .map(letter -> new String(letter.headers().lastHeader("footfall.reason").value(), UTF_8))
        .toList();
  }
}
