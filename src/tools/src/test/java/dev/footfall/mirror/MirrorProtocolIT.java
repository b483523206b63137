package dev.footfall.mirror;

import static dev.footfall.mirror.ModelView.ABSENT;
import static dev.footfall.mirror.ModelView.UNKNOWN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.footfall.mirror.ModelView.Write;
import dev.footfall.mirror.ModelView.Writer;
import dev.footfall.testing.TestRedis;
import java.util.Arrays;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;

/** Checks each rule of the mirror's protocol against a real server, with no HBase or Flink. */
@Tag("slow")
@SuppressWarnings("NullAway.Init")
class MirrorProtocolIT {
  private TestRedis redis;
  private ModelView view;

  @BeforeEach
  void start() throws Exception {
    redis = TestRedis.start();
    view = new ModelView(redis.url(), 1);
  }

  @AfterEach
  void stop() throws Exception {
    view.close();
    redis.close();
  }

  @Test
  void theGateNeedsEveryKeyGroupAndAbsenceNeedsTheCopy() {
    Writer low = view.start(0, 359);
    low.write(1, "old");
    view.runUntil(low.live::isDrained);
    low.write(2, "live");
    view.runUntil(low.live::isDrained);
    assertThat(view.read(2)).isEqualTo(UNKNOWN);

    view.start(360, 719);
    view.drain();
    low.write(2, "");
    low.write(3, ABSENT);
    view.drain();
    assertThat(reads(1, 2, 3, 4)).containsExactly(UNKNOWN, "", ABSENT, UNKNOWN);

    view.converge();
    assertThat(reads(1, 2, 3, 4)).containsExactly("old", "", ABSENT, ABSENT);
    assertThat((long) redis.call(at -> at.ttl(view.rowKey(1))))
        .isBetween(ModelView.TTL.toSeconds() - 120, ModelView.TTL.toSeconds() + 1);
  }

  @Test
  void aCopyReplacesNeitherALaterRowNorADeletion() {
    Writer writer = view.start();
    writer.write(1, "old");
    writer.write(2, "old");
    view.drain();
    view.copyStep(
        () -> {
          writer.write(1, "new");
          writer.write(2, ABSENT);
          view.drain();
        });
    view.converge();
    assertThat(reads(1, 2)).containsExactly("new", ABSENT);
  }

  @Test
  void aStopKeepsTheGenerationAcrossARescale() {
    Writer before = serving();
    before.write(1, "last");
    before.stop();
    assertThat(view.read(1)).isEqualTo(UNKNOWN);

    view.start(0, 239);
    view.start(480, 719);
    view.start(240, 479).write(300, "early");
    view.drain();
    view.running().forEach(Writer::stop);
    view.start();
    view.drain();
    assertThat(reads(1, 300, 2)).containsExactly("last", "early", ABSENT);
    assertThat(view.metrics.generations()).isEqualTo(1);
  }

  @Test
  void aJobWithoutTheMirrorInBetweenEndsTheGeneration() {
    serving().stop();
    Writer unmirrored = view.start();
    unmirrored.send(1, "missed").apply();
    unmirrored.crash();
    requireCopyOf("missed");
  }

  @Test
  void aStopWithAnUnacknowledgedWriteEndsTheGeneration() {
    Writer before = serving();
    before.send(1, "unacknowledged").apply();
    before.stop();
    requireCopyOf("unacknowledged");
  }

  @Test
  void aReplacedWriterCannotWriteOrComeBack() {
    Writer zombie = serving();
    Write late = zombie.send(1, "late");
    zombie.crash();
    view.start().write(1, "new");
    view.converge();
    late.apply().acknowledge();
    for (int i = 0; i < 3; i++) {
      zombie.round();
    }
    view.drain();
    assertThat(view.read(1)).isEqualTo("new");
    assertThat(view.metrics.generations()).isEqualTo(2);
  }

  @Test
  void aWriteThatHbaseHoldsUpClosesTheGateAndADropBehindItIsNotUndone() {
    Writer writer = serving();
    Write slow = writer.send(1, "slow").apply();
    view.runUntil(() -> view.read(1).equals(UNKNOWN));

    writer.send(1, ABSENT, Integer.MAX_VALUE).apply().acknowledge();
    view.runUntil(() -> view.metrics.generations() == 2);
    slow.acknowledge();
    view.converge();
    assertThat(view.read(1)).isEqualTo(ABSENT);
  }

  @Test
  void aFreezeAndAFullServerAreWaitedOutWithoutACopy() throws Exception {
    Writer writer = serving();
    redis.freeze();
    writer.write(1, "timed out");
    writer.round();
    writer.write(1, "thawed");
    redis.thaw();
    view.drain();
    assertThat(view.read(1)).isEqualTo("thawed");

    configure("maxmemory", "1");
    redis.call(Jedis::scriptFlush);
    writer.write(1, "no room");
    view.runUntil(() -> view.read(1).equals(UNKNOWN));
    assertThat(view.metrics.lagMillis()).isPositive();
    configure("maxmemory", "0");
    view.drain();
    assertThat(reads(1, 2)).containsExactly("no room", ABSENT);
    assertThat(view.metrics.generations()).isEqualTo(1);
  }

  @Test
  void anEvictedRowIsNeitherAbsentNorReplacedByAnOlderCopy() {
    Writer writer = view.start();
    String large = "x".repeat(100_000);
    writer.write(1, "old");
    view.drain();
    view.copyStep(
        () -> {
          writer.write(1, large);
          view.drain();
          configure("maxmemory-policy", "volatile-random");
          configure("maxmemory", "1");
          await().until(() -> !redis.call(at -> at.exists(view.rowKey(1))));
          configure("maxmemory", "0");
        });
    assertThat((boolean) redis.call(at -> at.exists(view.rowKey(1)))).isFalse();
    view.converge();
    assertThat(view.read(1)).isEqualTo(large);
  }

  @Test
  void aRowIsNotAbsentEvenBeforeItsEvictionIsNoticed() {
    configure("maxmemory-policy", "volatile-random");
    configure("maxmemory", "1gb");
    serving();
    redis.call(at -> at.del(view.rowKey(1)));
    assertThat(view.read(1)).isNotEqualTo(ABSENT);
  }

  @Test
  void aRaisedEpochSweepsWhatHbaseNoLongerHas() {
    Writer writer = serving();
    writer.send(1, ABSENT).apply();
    writer.crash();
    view.record = view.record.invalidated();
    view.start();
    view.converge();
    assertThat((boolean) redis.call(at -> at.exists(view.rowKey(1)))).isFalse();
  }

  @Test
  void theKeysOfAnOwnerGoOnceItIsNoLongerMirrored() {
    serving().stop();
    Leftovers leftovers = new Leftovers(view.servers);
    leftovers.expect(view.record, "main");
    leftovers.remove(view.record, false);
    assertThat((boolean) redis.call(at -> at.exists(view.rowKey(1)))).isTrue();

    leftovers.remove(view.record.writtenBy("main", false), false);
    assertThat(redis.<Set<String>>call(at -> at.keys("*"))).isEmpty();
  }

  /** Returns a writer whose complete mirror has the key 1. */
  private Writer serving() {
    Writer writer = view.start();
    writer.write(1, "first");
    view.converge();
    return writer;
  }

  private void requireCopyOf(String value) {
    view.start();
    view.drain();
    assertThat(view.read(1)).isEqualTo(UNKNOWN);
    view.converge();
    assertThat(view.read(1)).isEqualTo(value);
  }

  private void configure(String name, String value) {
    redis.call(at -> at.configSet(name, value));
  }

  private String[] reads(int... keys) {
    return Arrays.stream(keys).mapToObj(view::read).toArray(String[]::new);
  }
}
