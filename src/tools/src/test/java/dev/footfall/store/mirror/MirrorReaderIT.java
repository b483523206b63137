package dev.footfall.store.mirror;

import static dev.footfall.store.mirror.HandMirror.patiently;
import static dev.footfall.store.mirror.SharedView.COLUMNS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.footfall.schema.Column;
import dev.footfall.store.hbase.Deadline;
import dev.footfall.store.meta.MirroredView;
import dev.footfall.testing.TestRedis;
import dev.footfall.testing.TestRedisCluster;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisDataException;

/** Every read here is compared with what HBase's cells alone give. */
@Tag("slow")
class MirrorReaderIT {
  private static final List<String> ANN = List.of("ann", "");
  private static final List<String> NOBODY = List.of("nobody", "");

  private final Random random = new Random(23);
  private final Deque<AutoCloseable> opened = new ArrayDeque<>();
  private MirrorReader reader;
  private SharedView view;

  @AfterEach
  void close() throws Exception {
    for (AutoCloseable each : opened) {
      each.close();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void anyFeaturesOfAnyKeysAreThoseOfHBase(boolean cluster) throws Exception {
    connect(
        cluster ? keep(TestRedis.options().startCluster()).url() : keep(TestRedis.start()).url(),
        cluster ? MirrorKeys.CLUSTER_SHARDS : 1);
    List<List<String>> keys = view.fill(200, random);
    long read = 0;
    for (int round = 0; round < 60; round++) {
      List<Column> chosen = new ArrayList<>(COLUMNS);
      Collections.shuffle(chosen, random);
      chosen = chosen.subList(0, 1 + random.nextInt(chosen.size()));
      int count = round < 3 ? round : random.nextInt(300);
      List<List<String>> asked = random.ints(count, 0, keys.size()).mapToObj(keys::get).toList();
      ServingLookup lookup = view.lookup(reader, chosen);
      var reply =
          round % 2 == 0 ? lookup.find(asked, patiently()) : lookup.findAsync(asked, patiently());
      assertThat(SharedView.describe(reply.join().get())).isEqualTo(view.expected(chosen, asked));
      read += count;
    }
    assertThat(view.askedOfHBase).isEmpty();
    assertThat(reader.counts().served()).isEqualTo(read);
  }

  @Test
  void onlyTheKeysThatRedisCannotVouchForGoToHBase() throws Exception {
    connect(keep(TestRedis.start()).url(), 1);
    List<List<String>> keys = view.fill(8, random);
    List<List<String>> odd = Stream.of("a", "b", "c", "d", "e").map(it -> List.of(it, "")).toList();
    byte[] row = view.write(1, odd.get(0), random);
    HandMirror mirror = view.mirrors.get(1);
    mirror.set(odd.get(0), Arrays.copyOf(row, row.length - 1));
    mirror.set(odd.get(1), Arrays.copyOf(row, row.length + 1));
    mirror.set(odd.get(2), MirrorRows.referral(HandMirror.GENERATION, 1));
    mirror.set(odd.get(3), flipped(row, 7)); // Another generation.
    mirror.set(odd.get(4), flipped(row, 16)); // Other definitions.
    mirror.set(NOBODY, MirrorRows.tombstone(HandMirror.GENERATION, 1));
    keys.addAll(4, odd);
    keys.add(NOBODY);

    assertThat(read(keys)).isEqualTo(odd);
    assertThat(fallbacks()).isEqualTo(Map.of("damaged", 2L, "not_copied", 3L));
  }

  @Test
  void aMissingRowProvesNothingUntilTheCopyIsComplete() throws Exception {
    connect(keep(TestRedis.start()).url(), 1);
    view.write(0, ANN, random);
    view.mirrors.get(0).open(false);

    assertThat(read(List.of(ANN, NOBODY))).containsExactly(NOBODY);
  }

  @Test
  void theMetaTableOverrulesAnOpenGate() throws Exception {
    connect(keep(TestRedis.start()).url(), 1);
    MirroredView importing = view.record.importBegun("i");
    List<Column> computed = COLUMNS.subList(0, 6);

    assertThat(usesHBase(computed, view.record.invalidated(), patiently())).isTrue();
    assertThat(usesHBase(computed, view.record, Deadline.in(Duration.ZERO))).isTrue();
    assertThat(usesHBase(computed, view.record.writtenBy("late", false), patiently())).isTrue();
    assertThat(usesHBase(COLUMNS, importing, patiently())).isTrue();
    assertThat(usesHBase(COLUMNS, importing.importEnded("i"), patiently())).isTrue();
    assertThat(usesHBase(computed, importing, patiently())).isFalse();
    assertThat(fallbacks()).isEqualTo(Map.of("not_current", 3L, "not_mirrored", 2L));
  }

  @Test
  void aServerThatRestartsFromADumpIsNotTrustedThoughItsGateIsOpen() throws Exception {
    TestRedis redis = keep(TestRedis.start());
    connect(redis.url(), 1);
    Path dump = redis.saveDump();
    view.write(0, ANN, random);
    assertThat(read(List.of(ANN))).isEmpty();

    redis.kill();
    assertThat(read(List.of(ANN))).containsExactly(ANN);
    redis.restartFrom(dump);

    await()
        .atMost(Duration.ofMinutes(1))
        .until(() -> !read(List.of(ANN)).isEmpty() && fallbacks().containsKey("not_current"));
  }

  @Test
  void aFrozenServerBlocksNoAsyncCallerAndIsSkippedUntilItAnswers() throws Exception {
    TestRedis redis = keep(TestRedis.start());
    connect(redis.url(), 1);
    List<List<String>> keys = view.fill(20, random);
    assertThat(read(keys)).isEmpty();
    ServingLookup lookup = view.lookup(reader, COLUMNS);

    redis.freeze();
    var waiting = lookup.findAsync(keys, patiently());
    assertThat(waiting).isNotDone();
    // The setting allows 20 s, so only the caller's deadline can end this wait.
    var hurried = lookup.findAsync(keys, Deadline.in(Duration.ofMillis(400)));
    assertThat(SharedView.describe(hurried.get(10, TimeUnit.SECONDS).get()))
        .isEqualTo(view.expected(COLUMNS, keys));
    assertThat(lookup.findAsync(keys, patiently())).succeedsWithin(Duration.ofSeconds(10));

    redis.thaw();
    await().atMost(Duration.ofMinutes(1)).until(() -> read(keys).isEmpty());
  }

  @Test
  void aClusterWithAFrozenNodeServesTheOtherNodesKeys() throws Exception {
    TestRedisCluster cluster =
        keep(TestRedis.options().arguments("--cluster-node-timeout", "300000").startCluster());
    connect(cluster.nodes().get(0).url(), MirrorKeys.CLUSTER_SHARDS);
    List<List<String>> keys = view.fill(100, random);
    assertThat(read(keys)).isEmpty();
    List<List<String>> onFirst = keys.stream().filter(key -> slot(key) < 16_384 / 3).toList();

    cluster.nodes().get(0).freeze();

    await()
        .atMost(Duration.ofMinutes(1))
        .until(() -> read(keys, Deadline.in(Duration.ofSeconds(1))).equals(onFirst));
    assertThat(onFirst).isNotEmpty();
  }

  @Test
  void readsFollowASlotToAnotherNode() throws Exception {
    TestRedisCluster cluster = keep(TestRedis.options().startCluster());
    connect(cluster.url(), 1);
    assertThat(read(List.of(NOBODY))).isEmpty();
    int slot = slot(NOBODY);
    TestRedis target = cluster.nodes().get(slot < 16_384 / 3 ? 1 : 0);
    String id = target.call(Jedis::clusterMyId);

    cluster.nodes().forEach(TestRedis::flush);
    target.call(jedis -> jedis.clusterSetSlotImporting(slot, ownerOf(cluster, slot)));
    target.call(jedis -> jedis.clusterSetSlotNode(slot, id));
    cluster.nodes().forEach(node -> node.call(jedis -> jedis.clusterSetSlotNode(slot, id)));

    await()
        .atMost(Duration.ofMinutes(1))
        .ignoreExceptionsInstanceOf(JedisDataException.class)
        .until(
            () -> {
              view.mirrors.forEach(mirror -> mirror.open(true));
              return read(List.of(NOBODY)).isEmpty();
            });
    assertThat(target.call(Jedis::dbSize)).isEqualTo(SharedView.OWNERS.size());
  }

  private static String ownerOf(TestRedisCluster cluster, int slot) {
    return cluster.nodes().get(slot * 3 / 16_384).call(Jedis::clusterMyId);
  }

  private int slot(List<String> key) {
    return RedisServers.slot(view.mirrors.get(0).name(key));
  }

  private void connect(String url, int shards) {
    RedisServers servers = keep(RedisServers.open(HandMirror.at(url)));
    reader = keep(new MirrorReader(HandMirror.at(url)));
    view = new SharedView(servers, shards);
  }

  private List<List<String>> read(List<List<String>> keys) {
    return read(keys, patiently());
  }

  /** Checks the rows, and returns the keys that were read from HBase. */
  private List<List<String>> read(List<List<String>> keys, Deadline deadline) {
    view.askedOfHBase.clear();
    var reply = view.lookup(reader, COLUMNS).find(keys, deadline);
    assertThat(SharedView.describe(reply.join().get())).isEqualTo(view.expected(COLUMNS, keys));
    return List.copyOf(view.askedOfHBase);
  }

  private boolean usesHBase(List<Column> chosen, MirroredView known, Deadline expiry) {
    view.askedOfHBase.clear();
    view.lookup(reader, chosen, known, expiry).find(List.of(ANN), patiently()).join();
    return !view.askedOfHBase.isEmpty();
  }

  private Map<String, Long> fallbacks() {
    Map<String, Long> counts = new HashMap<>(reader.counts().fallbacks());
    counts.values().removeIf(count -> count == 0);
    return counts;
  }

  private static byte[] flipped(byte[] row, int at) {
    byte[] copy = row.clone();
    copy[at] ^= 1;
    return copy;
  }

  private <T extends AutoCloseable> T keep(T resource) {
    opened.push(resource);
    return resource;
  }
}
