package dev.footfall.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.faults.Visitors.Cohort;
import dev.footfall.testing.TestRedis;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.params.SetParams;

/** Tests that every read is right while another program fills the Redis that holds the mirror. */
@Tag("long")
class MirrorMemoryFaultsIT {
  private static final String BALLAST = "x".repeat(10_000);

  @Test
  void aFullOrEvictingRedisServesNothingWrong(@TempDir Path folder) throws Exception {
    try (TestRedis redis = TestRedis.options().arguments("--maxmemory", "16mb").start();
        MirrorHarness harness =
            new MirrorHarness(
                folder,
                () -> List.of(redis),
                Map.of("footfall.mirror.url", redis.url()),
                Map.of())) {
      harness.start();
      long runningSince = harness.job().runningSince();

      harness.survive("no memory", cohort -> runOutOfMemory(harness, cohort, redis));
      for (String policy : List.of("volatile-random", "allkeys-random")) {
        harness.survive("eviction by " + policy, cohort -> evict(harness, cohort, redis, policy));
      }

      assertThat(harness.job().runningSince()).isEqualTo(runningSince);
    }
  }

  private static void runOutOfMemory(MirrorHarness harness, Cohort cohort, TestRedis redis)
      throws Exception {
    redis.call(jedis -> jedis.configSet("maxmemory", "1"));
    harness.change(cohort);
    harness.endure();
    String errors = redis.call(jedis -> jedis.info("errorstats"));
    assertThat(errors).contains("errorstat_OOM");
    redis.call(jedis -> jedis.configSet("maxmemory", "16mb"));
  }

  /** The memory goes from almost empty to full in a moment. */
  private static void evict(MirrorHarness harness, Cohort cohort, TestRedis redis, String policy)
      throws Exception {
    redis.call(jedis -> jedis.configSet("maxmemory-policy", policy));
    harness.endure();
    int rows = RedisContents.rows(redis).size();
    AtomicInteger written = new AtomicInteger();
    try (Jedis other = redis.connect()) {
      other.select(1);
      harness
          .waitFor("rows to be evicted")
          .until(
              () -> {
                for (int i = 0; i < 500; i++) {
                  other.set("k" + written.incrementAndGet(), BALLAST, new SetParams().ex(600));
                }
                return RedisContents.rows(redis).size() < rows * 9 / 10;
              });
      harness.change(cohort);
      harness.endure();
      other.flushDB();
      other.configSet("maxmemory-policy", "noeviction");
    }
  }
}
