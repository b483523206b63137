package dev.footfall.mirror;

import static dev.footfall.mirror.ModelView.UNKNOWN;
import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.mirror.ModelView.Writer;
import dev.footfall.store.mirror.MirrorKeys;
import dev.footfall.store.mirror.RedisServers;
import dev.footfall.testing.TestRedis;
import dev.footfall.testing.TestRedisCluster;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.params.MigrateParams;

@Tag("long")
class MirrorClusterIT {
  private static final int KEYS = 200;

  @Test
  void aSlotThatMovesIsCopiedAgainAndTheOthersAreNot() throws Exception {
    try (TestRedisCluster cluster = TestRedis.options().startCluster();
        ModelView view = new ModelView(cluster.url(), MirrorKeys.CLUSTER_SHARDS)) {
      Writer writer = view.start();
      IntStream.range(0, KEYS).forEach(key -> writer.write(key, "before"));
      view.converge();
      assertThat(cluster.nodes()).allMatch(node -> node.call(Jedis::dbSize) > KEYS / 6);

      int slot = RedisServers.slot(new MirrorKeys(view.record, "main").gate(0));
      TestRedis from = cluster.nodes().get(0);
      TestRedis to = cluster.nodes().get(1);
      String target = to.call(Jedis::clusterMyId);
      to.call(at -> at.clusterSetSlotImporting(slot, from.call(Jedis::clusterMyId)));
      from.call(at -> at.clusterSetSlotMigrating(slot, target));
      migrate(from, to, slot, 5);
      IntStream.range(0, KEYS).forEach(key -> writer.write(key, "after"));
      writer.round();
      migrate(from, to, slot, KEYS);
      to.call(at -> at.clusterSetSlotNode(slot, target));
      from.call(at -> at.clusterSetSlotNode(slot, target));

      view.drain();
      IntStream.range(0, KEYS).forEach(key -> assertThat(view.read(key)).isIn("after", UNKNOWN));
      view.converge();
      IntStream.range(0, KEYS).forEach(key -> assertThat(view.read(key)).isEqualTo("after"));
      assertThat(view.metrics.generations()).isEqualTo(MirrorKeys.CLUSTER_SHARDS + 1);
    }
  }

  private static void migrate(TestRedis from, TestRedis to, int slot, int most) {
    String[] keys = from.call(at -> at.clusterGetKeysInSlot(slot, most)).toArray(String[]::new);
    from.call(at -> at.migrate(TestRedis.HOST, to.port(), 0, 10_000, new MigrateParams(), keys));
  }
}
