package dev.footfall.faults;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.faults.Visitors.Cohort;
import dev.footfall.testing.TestRedis;
import dev.footfall.testing.TestRedisCluster;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.args.ClientType;
import redis.clients.jedis.args.ClusterFailoverOption;
import redis.clients.jedis.params.ClientKillParams;
import redis.clients.jedis.params.MigrateParams;
import redis.clients.jedis.util.JedisClusterCRC16;

/**
 * Tests the mirror in a cluster with TLS, whose slots move and whose primary fails. The job and the
 * readers have just the permissions that the guide gives them.
 */
@Tag("long")
class MirrorClusterFaultsIT {
  private static final String PASSWORD = "correct-horse";
  private static final String WRITES =
      "+@read +@write -@dangerous +eval +evalsha +time +info +select +cluster|slots";
  private static final String READS = "+mget +info +cluster|slots +select";

  private final List<TestRedis> primaries = new ArrayList<>();
  @TempDir Path folder;

  @Test
  void aSlotMoveAndAFailoverToALaggingReplicaServeNothingOutdated() throws Exception {
    TestRedis.Options options =
        TestRedis.options()
            .tls()
            .password(PASSWORD)
            .arguments(user("writer", WRITES))
            .arguments(user("reader", READS));
    try (TestRedisCluster cluster = options.startCluster();
        TestRedis replica = cluster.addReplica(cluster.nodes().get(0));
        MirrorHarness harness = harness(cluster)) {
      primaries.addAll(cluster.nodes());
      harness.start();
      long runningSince = harness.job().runningSince();

      harness.survive("a slot move", cohort -> moveSlotAndBack(harness, cohort));
      harness.survive("a failover", cohort -> failOver(harness, cohort, replica));

      assertThat(harness.job().runningSince()).isEqualTo(runningSince);
    }
  }

  private MirrorHarness harness(TestRedisCluster cluster) throws Exception {
    Path secret = Files.writeString(folder.resolve("password"), PASSWORD);
    return new MirrorHarness(
        folder,
        () -> primaries,
        Map.of(
            "footfall.mirror.url",
            cluster.url(),
            "footfall.mirror.ca-file",
            cluster.nodes().get(0).caFile().toString(),
            "footfall.mirror.user",
            "writer",
            "footfall.mirror.password",
            "${file:" + secret + "}"),
        Map.of("footfall.mirror.user", "reader"));
  }

  /** A row changes while half of its slot's keys are on each node. */
  private void moveSlotAndBack(MirrorHarness harness, Cohort cohort) throws Exception {
    String user = cohort.idle().get(0).key;
    for (int node = 0; node < primaries.size(); node++) {
      TestRedis from = primaries.get(node);
      TestRedis to = primaries.get((node + 1) % primaries.size());
      for (String key : RedisContents.rows(from)) {
        if (key.contains(user)) {
          int slot = JedisClusterCRC16.getSlot(key.getBytes(ISO_8859_1));
          beginMove(slot, from, to);
          harness.change(cohort);
          harness.endure();
          endMove(slot, from, to);
          harness.awaitAllServed();
          harness.visitors.visit(cohort.idle().get(0));
          beginMove(slot, to, from);
          endMove(slot, to, from);
          return;
        }
      }
    }
    throw new AssertionError("No node has the row of " + user);
  }

  private static void beginMove(int slot, TestRedis from, TestRedis to) {
    to.call(jedis -> jedis.clusterSetSlotImporting(slot, from.call(Jedis::clusterMyId)));
    from.call(jedis -> jedis.clusterSetSlotMigrating(slot, to.call(Jedis::clusterMyId)));
    long keys = from.call(jedis -> jedis.clusterCountKeysInSlot(slot));
    migrate(slot, from, to, (int) keys / 2);
  }

  private void endMove(int slot, TestRedis from, TestRedis to) {
    FaultHarness.waitFor("the slot's keys").until(() -> migrate(slot, from, to, 1_000) == 0);
    String owner = to.call(Jedis::clusterMyId);
    to.call(jedis -> jedis.clusterSetSlotNode(slot, owner));
    primaries.forEach(node -> node.call(jedis -> jedis.clusterSetSlotNode(slot, owner)));
  }

  /** Moves at most this many keys, and returns how many it found. */
  private static int migrate(int slot, TestRedis from, TestRedis to, int most) {
    try (Jedis jedis = from.connect()) {
      byte[][] keys = jedis.clusterGetKeysInSlotBinary(slot, most).toArray(byte[][]::new);
      if (keys.length > 0) {
        MigrateParams login = new MigrateParams().auth(PASSWORD);
        jedis.migrate(TestRedis.HOST, to.port(), 0, 30_000, login, keys);
      }
      return keys.length;
    }
  }

  /** The job may not log in to the new primary until the readers have reached it. */
  private void failOver(MirrorHarness harness, Cohort cohort, TestRedis replica) throws Exception {
    TestRedis primary = primaries.get(0);
    Map<String, byte[]> gates = RedisContents.gates(primary);
    harness
        .waitFor("the replica")
        .until(() -> replica.call(Jedis::dbSize) >= primary.call(Jedis::dbSize));
    replica.call(jedis -> jedis.aclSetUser("writer", "off"));
    replica.call(jedis -> jedis.configSet("masterauth", "wrong"));
    primary.call(jedis -> jedis.clientKill(new ClientKillParams().type(ClientType.REPLICA)));
    harness.change(cohort);
    harness.visitors.visitEveryBusyUser();
    harness.endure();

    String keys = String.join(" ", RedisContents.rows(primary));
    List<RowHistory> affected =
        harness.visitors.rows().stream().filter(row -> keys.contains(row.key)).toList();
    assertThat(affected).anyMatch(row -> row.key.startsWith("busy"));
    primary.kill();
    affected.forEach(RowHistory::endGrace);
    replica.call(jedis -> jedis.clusterFailover(ClusterFailoverOption.TAKEOVER));
    primaries.set(0, replica);
    RedisContents.revive(replica, gates);
    harness.awaitAnswersFromRedis();
    replica.call(jedis -> jedis.aclSetUser("writer", "on"));
  }

  private static String[] user(String name, String commands) {
    return "--user %s on >%s ~footfall:* %s".formatted(name, PASSWORD, commands).split(" ");
  }
}
