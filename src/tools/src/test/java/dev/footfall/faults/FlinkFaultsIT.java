package dev.footfall.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.local.Service;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.apache.hadoop.hbase.client.Connection;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Tests that the tables end up exact after Flink's processes are killed or frozen, or the job is
 * restored from older state.
 */
@Tag("slow")
class FlinkFaultsIT {
  @TempDir Path folder;

  @Test
  void aTaskManagerKilledMidBatchAndAJobManagerKilledMidCheckpointLoseNothing() throws Exception {
    try (FaultHarness harness = new FaultHarness(folder, 1).run()) {
      harness.sender.startTraffic(300);
      harness.awaitCovered();

      holdACheckpoint(harness);
      ServerFaults.kill(Service.TASKMANAGER);
      ServerFaults.restore();
      harness.awaitCovered();
      assertThat(harness.checkpoints("restored")).isPositive();

      holdACheckpoint(harness);
      ServerFaults.kill(Service.JOBMANAGER);
      ServerFaults.restore();
      harness.run().assertExact();
    }
  }

  @Test
  void aThawedTaskManagerNeverOverwritesItsSuccessor() throws Exception {
    // The rate limit leaves the frozen writers with a queue of rows, which will be stale when they
    // resume.
    try (FaultHarness harness =
        new FaultHarness(folder, 3, "footfall.write.rows-per-second", "40").run()) {
      harness.awaitCovered();
      Process spare = ServerFaults.spareTaskManager(folder);
      try {
        sendToEach(harness, 120);
        harness.awaitCell("u0", "stat:ever", 1);
        ServerFaults.freeze(Service.TASKMANAGER);
        sendToEach(harness, 120);
        harness.assertExact();
        harness.assertDecayedTo(System.currentTimeMillis() + ReferenceView.SHORT_WINDOW_MILLIS);

        long registrations = registrations();
        ServerFaults.restore();
        FaultHarness.waitFor("the thawed TaskManager").until(() -> registrations() > registrations);
        harness.assertExact();
      } finally {
        harness.pipeline.close();
        spare.destroy();
        spare.waitFor();
      }
    }
  }

  @Test
  @Tag("long")
  void anOlderSavepointConvergesEvenWhereItsReplayChangesNothing() throws Exception {
    try (FaultHarness harness = new FaultHarness(folder, 4).run()) {
      harness.sender.sendMixed(500, 50);
      harness.sender.send(harness.sender.event("steady", 0, "p0", 60_000));
      harness.awaitCovered();
      String older = harness.stop();

      harness.run();
      harness.sender.send(harness.sender.event("steady", 0, "p0", 0));
      harness.awaitCell("steady", "stat:lately", 1);
      harness.stop();

      // The savepoint holds the value 0 and the table holds 1. During the replay, the value goes
      // from 0 to 1 and back to 0 before anything is written.
      Thread.sleep(ReferenceView.SHORT_WINDOW_MILLIS);
      harness.sender.sendMixed(500, 50);
      harness.run("--from", older).assertExact();
      harness.awaitCell("steady", "stat:lately", 0);
    }
  }

  @Test
  @Tag("long")
  void aRebuildWithFewerUsersLowersValuesAndDeletesOrphans() throws Exception {
    try (FaultHarness harness = new FaultHarness(folder, 5).run()) {
      harness.sender.sendMixed(2_000, 200);
      harness.awaitCovered();
      harness.stop();
      harness.kafka.deleteTopics(List.of(harness.pipeline.name)).all().get();
      harness.sender.forget(event -> true);
      harness.stream++;
      try (Connection hbase = harness.pipeline.hbase()) {
        for (String table : List.of("user_event_behavior", "user_event_index")) {
          hbase.getAdmin().disableTable(harness.pipeline.table(table));
          hbase.getAdmin().truncateTable(harness.pipeline.table(table), true);
        }
      }

      harness.run("--fresh", "--parallelism=3");
      harness.sender.sendMixed(60, 20);
      harness.assertDecayedTo(0);
      harness.assertExact();
    }
  }

  @Test
  @Tag("long")
  void aDrainedJobZeroesNothingAndResumesDecayWhenRestored() throws Exception {
    try (FaultHarness harness = new FaultHarness(folder, 13).run()) {
      harness.sender.sendMixed(500, 50);
      harness.awaitCovered();
      harness.stop("--drain");
      harness.assertDecayedTo(0);
      try (Connection hbase = harness.pipeline.hbase()) {
        assertThat(harness.cell(hbase, "marker0", "stat:lately")).isEqualTo(1);
      }

      harness.run().awaitCell("marker0", "stat:lately", 0);
      harness.assertExact();
    }
  }

  /**
   * Freezes HBase, so that batches stay in flight, and waits until a checkpoint is blocked on them.
   */
  private static void holdACheckpoint(FaultHarness harness) throws Exception {
    ServerFaults.freeze(Service.HBASE);
    FaultHarness.waitFor("a held checkpoint")
        .atMost(Duration.ofSeconds(15))
        .during(Duration.ofSeconds(2))
        .until(() -> harness.checkpoints("in_progress") > 0);
  }

  private static void sendToEach(FaultHarness harness, int users) {
    for (int user = 0; user < users; user++) {
      harness.sender.send(harness.sender.event("u" + user, user % EventSender.PARTITIONS));
    }
    harness.sender.flush();
  }

  private static long registrations() throws IOException {
    return Files.readAllLines(ServerFaults.log(Service.TASKMANAGER)).stream()
        .filter(line -> line.contains("Successful registration at resource manager"))
        .count();
  }
}
