package dev.footfall.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.local.CommandResult;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Tag;

/**
 * Tests that a pipeline survives the recreation or replacement of its topic, and does not mistake
 * routine topic maintenance for data loss.
 */
@Tag("long")
class TopicChangesIT extends OnePipeline {
  @ConcurrentTest
  void aTopicRecreatedWhileTheJobIsStoppedAddsToStateAndHistory() throws Exception {
    pipeline.startWith(purchases(1, 2, 3));
    pipeline.stop();
    topic.recreate();

    pipeline.startWith(purchases(10, 20, 30, 40, 50));

    pipeline.expect(ANN, "n=8");
    assertThat(pipeline.events(ANN)).hasSize(8);
  }

  @ConcurrentTest
  void aJobEndsWhenItsTopicIsRecreatedAndCanBeResumed() throws Exception {
    pipeline.startWith(purchases(1, 2, 3));
    topic.recreate();
    topic.send(purchases(10));
    pipeline.awaitEnd();

    pipeline.features += ", SUM(amount) AS total";
    pipeline.start();

    pipeline.expect(ANN, "n=4", "total=16");
  }

  @ConcurrentTest
  void aMoveToAnotherTopicKeepsStateAndHistoryOnceTheOldOneIsRead() throws Exception {
    Topic next = environment.topic();
    next.send(purchases(10, 20));
    pipeline.startWith(purchases(1, 2));
    pipeline.stop();
    topic.send(purchases(3));

    pipeline.topic = next;
    assertThat(pipeline.refusal("run", "--detach")).contains(topic.name);
    pipeline.topic = topic;
    pipeline.startWith();
    pipeline.topic = next;
    pipeline.addTotal();

    pipeline.expect(ANN, "n=5", "total=36");
    assertThat(pipeline.incomplete(ANN)).isEmpty();
  }

  @ConcurrentTest
  void aPipelineCanStartAtTheLatestRecords() throws Exception {
    topic.send(purchases(1, 2, 3));

    pipeline.start("--start=latest");
    topic.send(event(Instant.now(), "'amount':10"));

    pipeline.expect(ANN, "n=1");
  }

  @ConcurrentTest
  void aPipelineCanStartAtATime() throws Exception {
    topic.send(purchases(1, 2, 3));
    Instant start = Instant.now().truncatedTo(ChronoUnit.SECONDS).plusSeconds(1);
    Waits.upTo(5, "the next second").until(() -> Instant.now().isAfter(start));
    topic.send(event(start, "'amount':10"), event(start, "'amount':20"));

    pipeline.start("--start=" + start);

    pipeline.expect(ANN, "n=2");
  }

  @ConcurrentTest
  void aFirstStartSurvivesRetentionTakingTheOldestRecords() throws Exception {
    String other = purchases(1)[0].replace(ANN, "bob");
    topic.send(other, other);
    topic.send(purchases(1, 2, 3));
    // Flink lists a job after its start offsets have been chosen, but well before its tasks read.
    // The records are deleted in between.
    FutureTask<Void> retention =
        new FutureTask<>(
            () -> {
              Waits.upTo(120, "the job")
                  .pollInterval(Duration.ofMillis(50))
                  .until(pipeline::isRunning);
              topic.expire(end -> 2);
              return null;
            });
    new Thread(retention, "retention").start();

    pipeline.start();
    retention.get();

    pipeline.expect(ANN, "n=3");
  }

  @ConcurrentTest
  void anIdlePartitionThatExpiresUpToACommitMarkerHasLostNothing() throws Exception {
    topic.sendInTransaction(0, purchases(1)[0]);
    pipeline.start();
    pipeline.awaitRow(ANN, "n=1");

    topic.expire();
    assertHealthy();
    pipeline.upgrade();
    topic.send(purchases(2));

    pipeline.expect(ANN, "n=2");
    assertThat(pipeline.incomplete(ANN)).isEmpty();
  }

  @ConcurrentTest
  void aNewPartitionWithNoRecordsHasLostNothing() throws Exception {
    pipeline.startWith(purchases(1));

    topic.growTo(3);
    topic.send(1, List.of(purchases(2)));
    pipeline.expect(ANN, "n=2");

    assertHealthy();
  }

  /**
   * Asserts that {@code doctor} finds no failure. It waits for two checkpoints first, because
   * {@code doctor} reads the heartbeats that the job records after a checkpoint.
   */
  private void assertHealthy() {
    pipeline.awaitCheckpoints(2);
    CommandResult doctor = pipeline.commands.attempt("doctor");
    assertThat(doctor.status()).as(doctor.out()).isZero();
  }
}
