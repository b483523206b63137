package dev.footfall.pipeline.runtime;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.footfall.config.Settings;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.JobID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Tests the sharing and the threads. Nothing here asks for the store, so no HBase is contacted. */
class JobResourcesTest {
  private final JobID job = new JobID();
  private final JobResources resources = JobResources.acquire(job, Settings.DEFAULTS);

  @AfterEach
  void theLastReleaseLeavesNoThread() {
    resources.release();
    await().until(() -> threads() == 0);
  }

  @Test
  void onlyTasksOfOneJobWithTheSameSettingsShare() {
    assertThat(isShared(job, new Settings(Map.of()))).isTrue();
    assertThat(isShared(new JobID(), Settings.DEFAULTS)).isFalse();
    assertThat(isShared(job, new Settings(Map.of("footfall.namespace", "other")))).isFalse();
  }

  @Test
  void theExecutorOutlivesAllButTheLastTask() throws Exception {
    JobResources.acquire(job, Settings.DEFAULTS).release();

    resources.runInBackground(() -> {}).get(30, TimeUnit.SECONDS);
  }

  @Test
  void blockedWorkDelaysNoOtherWork() throws Exception {
    Semaphore never = new Semaphore(0);
    for (int i = 0; i < 20; i++) {
      var unused = resources.runInBackground(() -> block(never));
    }

    resources.runInBackground(() -> {}).get(30, TimeUnit.SECONDS);

    await().until(() -> never.getQueueLength() == 20);
    never.release(19);
    // One thread is still blocked, and one is kept for the erasure poller.
    await().until(() -> threads() <= 2);
  }

  private boolean isShared(JobID otherJob, Settings settings) {
    JobResources other = JobResources.acquire(otherJob, settings);
    other.release();
    return other == resources;
  }

  private long threads() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().endsWith(job.toString()))
        .count();
  }

  private static void block(Semaphore until) {
    try {
      until.acquire();
    } catch (InterruptedException released) {
      Thread.currentThread().interrupt();
    }
  }
}
