package dev.footfall.lifecycle;

import dev.footfall.cluster.ClusterJob;
import dev.footfall.erasure.Eraser;
import dev.footfall.store.meta.KeyGroupAssignment;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;

/**
 * Gives an {@link Eraser} the jobs that are on the Flink cluster, by the names of their pipelines.
 */
record RunningJobs(Map<String, ClusterJob> jobs, Consumer<String> progress) implements Eraser.Jobs {
  private record RunningJob(ClusterJob job) implements Eraser.Job {
    @Override
    public String id() {
      return job.id().toHexString();
    }

    @Override
    public String attempt() {
      return id() + " " + job.runningSince();
    }

    @Override
    public int keyGroup(String key) {
      return KeyGroupRangeAssignment.assignToKeyGroup(key, KeyGroupAssignment.KEY_GROUPS);
    }

    @Override
    public void awaitCheckpoint() {
      job.awaitCheckpoint();
    }
  }

  /**
   * Waits until the erasure takes effect and the jobs' earlier writes have reached HBase, so that
   * none can arrive after the users' rows are deleted.
   */
  @Override
  public void awaitWrites(long instant) throws InterruptedException {
    progress.accept(
        "Waiting for the erasure to take effect"
            + (jobs.isEmpty() ? "." : ", and for the jobs to write what they hold."));
    Thread.sleep(Math.max(0, instant - System.currentTimeMillis()));
    for (ClusterJob job : jobs.values()) {
      if (!job.status().isGloballyTerminalState()) {
        Deployment.awaitWrites(job);
      }
    }
  }

  @Override
  public Optional<Eraser.Job> running(String pipeline) {
    return Optional.ofNullable(jobs.get(pipeline))
        .filter(ClusterJob::allTasksRun)
        .map(RunningJob::new);
  }
}
