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

  private final TestRedis.Options options;
  private final List<TestRedis> nodes = new ArrayList<>();

  TestRedisCluster(TestRedis.Options options) throws Exception {
    this.options = options;
    for (int i = 0; i < SIZE; i++) {
      TestRedis node = startNode();
      int first = i * Protocol.CLUSTER_HASHSLOTS / SIZE;
      int last = (i + 1) * Protocol.CLUSTER_HASHSLOTS / SIZE - 1;
      node.call(jedis -> jedis.clusterAddSlotsRange(first, last));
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

  /** Starts a replica of a node, and waits until it has the data. The caller closes it. */
  public TestRedis addReplica(TestRedis primary) throws Exception {
    TestRedis replica = startNode();
    String id = primary.call(Jedis::clusterMyId);
    TestRedis.patiently("the replica to meet its primary")
        .untilAsserted(() -> replica.call(jedis -> jedis.clusterReplicate(id)));
    TestRedis.patiently("the replica to synchronize")
        .until(() -> replica.call(Jedis::info).contains("master_link_status:up"));
    return replica;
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

  private TestRedis startNode() throws Exception {
    String bus = String.valueOf(ServerProcesses.freePort());
    TestRedis node =
        new TestRedis(options, List.of("--cluster-enabled", "yes", "--cluster-port", bus));
    String[] meet = {"MEET", TestRedis.HOST, String.valueOf(node.port()), bus};
    for (TestRedis other : nodes) {
      other.call(jedis -> jedis.sendCommand(Protocol.Command.CLUSTER, meet));
    }
    return node;
  }
}
