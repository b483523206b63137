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

/** Flink's processes die, freeze, and go back to older state. */
@Tag("slow")
class FlinkFaultsIT {
  @TempDir Path folder;

  @Test
  void aTaskManagerKilledMidBatchAndAJobManagerKilledMidCheckpointLoseNothing() throws Exception {
    try (Rig rig = new Rig(folder, 1).run()) {
      rig.ledger.flow(300);
      rig.awaitCovered();

      holdACheckpoint(rig);
      Servers.kill(Service.TASKMANAGER);
      Servers.restore();
      rig.awaitCovered();
      assertThat(rig.checkpoints("restored")).isPositive();

      holdACheckpoint(rig);
      Servers.kill(Service.JOBMANAGER);
      Servers.restore();
      rig.run().assertExact();
    }
  }

  @Test
  void aThawedTaskManagerNeverOverwritesItsSuccessor() throws Exception {
    // The cap leaves the frozen writers with a queue of rows that will be stale when they wake.
    try (Rig rig = new Rig(folder, 3, "footfall.write.rows-per-second", "40").run()) {
      rig.awaitCovered();
      Process spare = Servers.spareTaskManager(folder);
      try {
        sendToEach(rig, 120);
        rig.awaitCell("u0", "stat:ever", 1);
        Servers.freeze(Service.TASKMANAGER);
        sendToEach(rig, 120);
        rig.assertExact();
        rig.assertDecayedTo(System.currentTimeMillis() + Answer.LATELY);

        long registrations = registrations();
        Servers.restore();
        Rig.patiently("the thawed TaskManager").until(() -> registrations() > registrations);
        rig.assertExact();
      } finally {
        rig.pipeline.close();
        spare.destroy();
        spare.waitFor();
      }
    }
  }

  @Test
  void anOlderSavepointConvergesEvenWhereItsReplayChangesNothing() throws Exception {
    try (Rig rig = new Rig(folder, 4).run()) {
      rig.ledger.sendMixed(500, 50);
      rig.ledger.send(rig.ledger.event("steady", 0, "p0", 60_000));
      rig.awaitCovered();
      String older = rig.stop();

      rig.run();
      rig.ledger.send(rig.ledger.event("steady", 0, "p0", 0));
      rig.awaitCell("steady", "stat:lately", 1);
      rig.stop();

      // The savepoint holds 0 and the table 1. The replay goes 0, 1, 0 before it writes anything.
      Thread.sleep(Answer.LATELY);
      rig.ledger.sendMixed(500, 50);
      rig.run("--from", older).assertExact();
      rig.awaitCell("steady", "stat:lately", 0);
    }
  }

  @Test
  void aRebuildWithFewerUsersLowersValuesAndDeletesOrphans() throws Exception {
    try (Rig rig = new Rig(folder, 5).run()) {
      rig.ledger.sendMixed(2_000, 200);
      rig.awaitCovered();
      rig.stop();
      rig.kafka.deleteTopics(List.of(rig.pipeline.name)).all().get();
      rig.ledger.forget(event -> true);
      rig.stream++;
      try (Connection hbase = rig.pipeline.hbase()) {
        for (String table : List.of("user_event_behavior", "user_event_index")) {
          hbase.getAdmin().disableTable(rig.pipeline.table(table));
          hbase.getAdmin().truncateTable(rig.pipeline.table(table), true);
        }
      }

      rig.run("--fresh", "--parallelism=3");
      rig.ledger.sendMixed(60, 20);
      rig.assertDecayedTo(0);
      rig.assertExact();
    }
  }

  @Test
  void aDrainedJobZeroesNothingAndDecaysOnWhenRestored() throws Exception {
    try (Rig rig = new Rig(folder, 13).run()) {
      rig.ledger.sendMixed(500, 50);
      rig.awaitCovered();
      rig.stop("--drain");
      rig.assertDecayedTo(0);
      try (Connection hbase = rig.pipeline.hbase()) {
        assertThat(rig.cell(hbase, "marker0", "stat:lately")).isEqualTo(1);
      }

      rig.run().awaitCell("marker0", "stat:lately", 0);
      rig.assertExact();
    }
  }

  /** With HBase frozen, batches stay in flight and the next checkpoint waits for them. */
  private static void holdACheckpoint(Rig rig) throws Exception {
    Servers.freeze(Service.HBASE);
    Rig.patiently("a held checkpoint")
        .atMost(Duration.ofSeconds(15))
        .during(Duration.ofSeconds(2))
        .until(() -> rig.checkpoints("in_progress") > 0);
  }

  private static void sendToEach(Rig rig, int users) {
    for (int user = 0; user < users; user++) {
      rig.ledger.send(rig.ledger.event("u" + user, user % Ledger.PARTITIONS));
    }
    rig.ledger.flush();
  }

  private static long registrations() throws IOException {
    return Files.readAllLines(Servers.log(Service.TASKMANAGER)).stream()
        .filter(line -> line.contains("Successful registration at resource manager"))
        .count();
  }
}
