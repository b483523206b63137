package dev.footfall.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.client.FootfallClient;
import dev.footfall.faults.Visitors.Cohort;
import dev.footfall.testing.TestRedis;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests that every read is right while Redis is well, and the job is cut off or replaced. */
@Tag("long")
class MirrorJobFaultsIT {
  @Test
  void aPartitionARestoreARescaleAndAnUpgradeServeNothingOutdated(@TempDir Path folder)
      throws Exception {
    try (TestRedis redis = TestRedis.start();
        LoopbackProxy link = new LoopbackProxy(redis.port());
        MirrorHarness harness = MirrorHarness.of(folder, redis, link)) {
      harness.start();

      harness.survive("a partition", cohort -> partition(harness, cohort, link));
      harness.survive("a restore", cohort -> restoreFromCheckpoint(harness, cohort, link));
      harness.survive("a rescale", cohort -> rescale(harness, cohort));
      harness.survive("an upgrade", cohort -> upgrade(harness, cohort));
    }
  }

  /** The writes that the job gave up on arrive when the link is mended. */
  private static void partition(MirrorHarness harness, Cohort cohort, LoopbackProxy link)
      throws Exception {
    link.cut();
    harness.change(cohort);
    harness.endure();
    harness.awaitAnswersFromRedis();
    link.mend();
  }

  /** The checkpoint covers changes that never reached Redis, so no replay brings them. */
  private static void restoreFromCheckpoint(
      MirrorHarness harness, Cohort cohort, LoopbackProxy link) throws Exception {
    link.cut();
    harness.change(cohort);
    harness.replaying(
        () -> {
          harness.job().cancel();
          link.mend();
          harness.launch("run", "--detach");
        });
  }

  private static void rescale(MirrorHarness harness, Cohort cohort) {
    harness.pipeline.run("stop");
    harness.visitors.change(cohort);
    harness.launch("run", "--detach", "--parallelism=3");
    assertThat(harness.job().parallelism()).isEqualTo(3);
  }

  private static void upgrade(MirrorHarness harness, Cohort cohort) throws Exception {
    harness.visitors.define(Visitors.UPGRADED_MULTIPLES);
    harness.launch("upgrade", "--wait", "--parallelism=1");
    harness.change(cohort);
    try (FootfallClient client = FootfallClient.connect(harness.readerSettings)) {
      assertThat(client.profiles().get("anyone").features())
          .containsExactlyInAnyOrder("stat:visits", "stat:lately", "stat:score", "stat:added");
    }
  }
}
