package dev.footfall.testing;

import static java.util.stream.Collectors.joining;

import dev.footfall.local.ServerProcesses;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Protocol;

/** Three primaries in cluster mode, each with a third of the slots, on the loopback address. */
public final class TestRedisCluster implements AutoCloseable {
  private static final int SIZE = 3;

  private final List<TestRedis> nodes = new ArrayList<>();

  TestRedisCluster(TestRedis.Options options) throws Exception {
    for (int i = 0; i < SIZE; i++) {
      String bus = String.valueOf(ServerProcesses.freePort());
      TestRedis node =
          new TestRedis(options, List.of("--cluster-enabled", "yes", "--cluster-port", bus));
      int first = i * Protocol.CLUSTER_HASHSLOTS / SIZE;
      int last = (i + 1) * Protocol.CLUSTER_HASHSLOTS / SIZE - 1;
      node.call(jedis -> jedis.clusterAddSlotsRange(first, last));
      String[] meet = {"MEET", TestRedis.HOST, String.valueOf(node.port()), bus};
      for (TestRedis other : nodes) {
        other.call(jedis -> jedis.sendCommand(Protocol.Command.CLUSTER, meet));
      }
      nodes.add(node);
    }
    awaitReady();
  }

  /** Returns the nodes in the order of their slots. One that restarts joins the cluster again. */
  public List<TestRedis> nodes() {
    return List.copyOf(nodes);
  }

  /** Returns the nodes' addresses, separated by commas. */
  public String url() {
    return nodes.stream().map(TestRedis::url).collect(joining(","));
  }

  /** Waits until every node says that all slots are served. */
  public void awaitReady() {
    for (TestRedis node : nodes) {
      TestRedis.patiently("the cluster to form")
          .until(() -> node.call(Jedis::clusterInfo).contains("cluster_state:ok"));
    }
  }

  @Override
  public void close() throws IOException {
    for (TestRedis node : nodes) {
      node.close();
    }
  }
}
