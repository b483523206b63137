package dev.footfall.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.client.FootfallClient;
import dev.footfall.faults.RowHistory.State;
import dev.footfall.faults.Visitors.Cohort;
import dev.footfall.local.CommandResult;
import dev.footfall.testing.TestRedis;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.hadoop.hbase.util.Bytes;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Tests that every read is right while Redis is killed, flushed, frozen and restored, and that the
 * mirror converges. Where Redis comes back with outdated rows, the job is kept away until the
 * readers have reached it, because a quick repair would hide what they do.
 */
@Tag("slow")
class MirrorFaultsIT {
  /** Longer than every lease and timeout. The longest is the 30 s for which a tombstone lasts. */
  private static final Duration LONG_FREEZE = Duration.ofSeconds(32);

  private TestRedis redis;
  private LoopbackProxy link;
  private MirrorHarness harness;

  @BeforeEach
  void connect(@TempDir Path folder) throws Exception {
    redis = TestRedis.start();
    link = new LoopbackProxy(redis.port());
    harness = MirrorHarness.of(folder, redis, link);
  }

  @AfterEach
  void close() throws Exception {
    try (TestRedis server = redis;
        LoopbackProxy proxy = link) {
      harness.close();
    }
  }

  @Test
  void everyReadIsRightAndTheMirrorConverges() throws Exception {
    harness.start();
    long runningSince = harness.job().runningSince();
    RowHistory erased = harness.visitors.visit(harness.visitors.user("erased"));

    harness.survive("a flush", this::flush);
    Path oldDump = redis.saveDump();
    assertThat(RedisContents.rows(redis)).anyMatch(key -> key.contains(erased.key));
    harness.survive("a kill and an empty restart", this::killAndRestartEmpty);
    harness.survive("a brief freeze", this::freezeBriefly);
    harness.survive("a freeze that outlasts the gate", this::freezeBeyondTheGate);
    harness.survive("a quick restart from a fresh dump", this::restartFromFreshDump);
    harness.survive("a long freeze and an erasure", cohort -> freezeAndErase(cohort, erased));
    harness.survive("a restart from an old dump", cohort -> restartFrom(oldDump, cohort));

    assertThat(harness.job().runningSince()).isEqualTo(runningSince);
    assertReadsComeFromRedis();
  }

  /** The copy from HBase is held up, so that its rows arrive after newer ones. */
  private void flush(Cohort cohort) {
    String user = cohort.idle().get(0).key;
    link.hold(bytes -> bytes.contains("\r\ncopy\r\n") && bytes.contains(user));
    redis.flush();
    harness.waitFor("a copy").until(link::isHolding);
    harness.change(cohort);
    harness
        .waitFor("the newer row")
        .until(() -> RedisContents.rows(redis).stream().anyMatch(key -> key.contains(user)));
    link.mend();
  }

  private void killAndRestartEmpty(Cohort cohort) throws Exception {
    redis.kill();
    harness.change(cohort);
    harness.endure();
    harness.endGrace();
    redis.restart();
  }

  private void freezeBriefly(Cohort cohort) throws Exception {
    redis.freeze();
    harness.change(cohort);
    Thread.sleep(500);
    redis.thaw();
  }

  private void freezeBeyondTheGate(Cohort cohort) throws Exception {
    redis.freeze();
    harness.change(cohort);
    harness.endure();
    thawForReadersFirst();
  }

  /** The dump's gates have not expired, so only the server's run id gives it away. */
  private void restartFromFreshDump(Cohort cohort) throws Exception {
    Map<String, byte[]> gates = RedisContents.gates(redis);
    Path dump = redis.saveDump();
    harness.change(cohort);
    restartWithoutTheJob(dump);
    RedisContents.revive(redis, gates);
    harness.awaitAnswersFromRedis();
    link.mend();
  }

  private void freezeAndErase(Cohort cohort, RowHistory user) throws Exception {
    long thawAt = System.nanoTime() + LONG_FREEZE.toNanos();
    redis.freeze();
    harness.change(cohort);
    harness.endure();
    user.expect(State.ABSENT);
    CommandResult erasure = harness.pipeline.attempt("erase", user.key, "--yes");
    assertThat(erasure.status()).as(erasure.err()).isOne();
    assertThat(erasure.err()).contains("Redis may still hold");
    harness.endure();
    TimeUnit.NANOSECONDS.sleep(thawAt - System.nanoTime());
    thawForReadersFirst();
  }

  private void thawForReadersFirst() throws Exception {
    link.cut();
    redis.thaw();
    harness.awaitAnswersFromRedis();
    link.mend();
  }

  private void restartFrom(Path dump, Cohort cohort) throws Exception {
    redis.kill();
    harness.change(cohort);
    restartWithoutTheJob(dump);
    link.mend();
  }

  private void restartWithoutTheJob(Path dump) throws Exception {
    link.cut();
    redis.kill();
    harness.endGrace();
    redis.restartFrom(dump);
    harness.awaitAnswersFromRedis();
  }

  /** Does not rely on the client's counts: it reads a value that only Redis still has. */
  private void assertReadsComeFromRedis() throws Exception {
    try (FootfallClient client = FootfallClient.connect(harness.readerSettings)) {
      harness.pipeline.produce(
          0, "{'user_id':'decoy','event_type':'pv','event_time':'" + Instant.now() + "'}");
      harness.pipeline.awaitValue("decoy", "visits", 1);
      AtomicLong planted = new AtomicLong(100);
      harness
          .waitFor("a read that differs from HBase")
          .untilAsserted(
              () -> {
                byte[] cell = Bytes.toBytes(planted.incrementAndGet());
                harness.pipeline.overwrite(Visitors.PROFILES, "decoy", "stat:visits", cell);
                assertThat(
                        harness
                            .pipeline
                            .export(Visitors.PROFILES)
                            .get("decoy")
                            .path("stat:visits")
                            .asLong())
                    .isEqualTo(planted.get());
                assertThat(client.profiles().get("decoy").getLong("visits", 0))
                    .isBetween(1L, planted.get() - 1);
              });
    }
  }
}
