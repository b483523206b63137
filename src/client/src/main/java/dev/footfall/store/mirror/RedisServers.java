package dev.footfall.store.mirror;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.footfall.FootfallException;
import dev.footfall.config.Settings;
import dev.footfall.store.hbase.Deadline;
import dev.footfall.store.mirror.MirrorAddress.Server;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import org.apache.commons.lang3.concurrent.BasicThreadFactory;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.util.JedisClusterCRC16;

/**
 * The mirror's Redis: one server, or the primaries of a cluster. It is safe for many threads.
 *
 * <p>It finds out which it is on first use, and looks again in the background after a connection
 * has failed or a node has redirected a command. It repeats no command: a caller that tries again a
 * moment later reaches the slot's new primary.
 */
public final class RedisServers implements AutoCloseable {
  private static final long WATCH_MILLIS = 25;
  private static final ThreadFactory THREADS =
      BasicThreadFactory.builder().namingPattern("footfall-redis-%d").daemon(true).build();

  /** A slot has no primary while a cluster is being set up. */
  private record Topology(boolean cluster, List<@Nullable RedisNode> bySlot) {}

  private final MirrorAddress address;
  private final RedisLogin login;
  private final Map<Server, RedisNode> nodes = new ConcurrentHashMap<>();
  private final Executor background = task -> THREADS.newThread(task).start();
  private final ScheduledExecutorService watch =
      Executors.newSingleThreadScheduledExecutor(THREADS);
  private volatile @Nullable Topology topology;
  private volatile boolean doubted;
  private volatile boolean closed;
  private @Nullable CompletableFuture<Topology> discovery;

  private RedisServers(Settings settings) {
    address = settings.get(MirrorSettings.URL).orElseThrow();
    login = new RedisLogin(settings, address);
  }

  /**
   * Connects to nothing yet. Call it only if {@link MirrorSettings#isEnabled}.
   *
   * @throws FootfallException if a secret or the CA file cannot be read
   */
  public static RedisServers open(Settings settings) {
    RedisServers servers = new RedisServers(settings);
    var unused =
        servers.watch.scheduleWithFixedDelay(
            servers::watch, WATCH_MILLIS, WATCH_MILLIS, TimeUnit.MILLISECONDS);
    return servers;
  }

  public static int slot(byte[] key) {
    return JedisClusterCRC16.getSlot(key);
  }

  public MirrorAddress address() {
    return address;
  }

  public boolean isCluster(Deadline deadline) {
    return topology(deadline).cluster();
  }

  /** Lends a connection to the slot's primary, as {@link RedisNode#borrow} does. */
  public RedisConnection borrow(int slot, Deadline deadline) {
    return primary(slot, deadline).borrow(deadline);
  }

  public RedisNode primary(int slot, Deadline deadline) {
    RedisNode node = topology(deadline).bySlot().get(slot);
    if (node == null) {
      doubted = true;
      throw new FootfallException(
          "No node of the Redis cluster at %s serves slot %d. Assign all of its slots."
              .formatted(address, slot));
    }
    return node;
  }

  public List<RedisNode> primaries(Deadline deadline) {
    Set<RedisNode> primaries = new LinkedHashSet<>();
    for (RedisNode node : topology(deadline).bySlot()) {
      if (node != null) {
        primaries.add(node);
      }
    }
    return List.copyOf(primaries);
  }

  /** Returns the slot's primary if it is known, without waiting. */
  @Nullable RedisNode knownPrimary(int slot) {
    Topology known = topology;
    return known == null ? null : known.bySlot().get(slot);
  }

  Executor background() {
    return background;
  }

  boolean isClosed() {
    return closed;
  }

  @Override
  public void close() {
    closed = true;
    watch.shutdownNow();
    nodes.values().forEach(RedisNode::close);
  }

  private Topology topology(Deadline deadline) {
    if (closed) {
      throw new FootfallException("The connections to Redis at " + address + " are closed.");
    }
    Topology known = topology;
    return known != null ? known : RedisNode.await(discovery(), deadline, address);
  }

  private void watch() {
    nodes.values().forEach(RedisNode::abortOverdue);
    Topology known = topology;
    if (doubted && known != null && (known.cluster() || address.seeds().size() > 1)) {
      var unused = discovery();
    }
  }

  private synchronized CompletableFuture<Topology> discovery() {
    if (discovery == null || discovery.isDone()) {
      discovery = CompletableFuture.supplyAsync(this::discover, background);
    }
    return discovery;
  }

  /** Asks the servers in random order, so that one that hangs or is cut off is not always first. */
  private Topology discover() {
    Set<Server> known = new LinkedHashSet<>(address.seeds());
    known.addAll(nodes.keySet());
    List<Server> candidates = new ArrayList<>(known);
    Collections.shuffle(candidates);
    RuntimeException failure = null;
    try {
      for (Server candidate : candidates) {
        try {
          Topology found = ask(node(candidate));
          topology = found;
          return found;
        } catch (RuntimeException e) {
          failure = e;
        }
      }
      throw Objects.requireNonNull(failure);
    } finally {
      // The next failed call raises the doubt again, if there is still cause.
      doubted = false;
    }
  }

  private Topology ask(RedisNode node) {
    try (RedisConnection connection =
        node.borrow(Deadline.in(RedisLogin.STEP_TIMEOUT.multipliedBy(3)))) {
      if (connection.isCluster()) {
        connection.setSoTimeout((int) RedisLogin.STEP_TIMEOUT.toMillis());
        connection.sendCommand(Protocol.Command.CLUSTER, "SLOTS");
        return cluster(connection.getObjectMultiBulkReply(), node.server());
      }
      if ("slave".equals(connection.info("replication").get("role"))) {
        connection.abort();
        throw new FootfallException(
            "Redis at %s is a replica. Give footfall.mirror.url the address of its primary."
                .formatted(node.server()));
      }
      return new Topology(false, Collections.nCopies(Protocol.CLUSTER_HASHSLOTS, node));
    }
  }

  /** Each range is its first slot, its last slot, its primary, and then its replicas. */
  private Topology cluster(List<Object> ranges, Server asked) {
    @Nullable RedisNode[] bySlot = new RedisNode[Protocol.CLUSTER_HASHSLOTS];
    for (Object each : ranges) {
      List<?> range = (List<?>) each;
      List<?> primary = (List<?>) range.get(2);
      String host = primary.get(0) instanceof byte[] name ? new String(name, UTF_8) : "";
      Server server =
          new Server(host.isEmpty() ? asked.host() : host, ((Long) primary.get(1)).intValue());
      int first = ((Long) range.get(0)).intValue();
      Arrays.fill(bySlot, first, ((Long) range.get(1)).intValue() + 1, node(server));
    }
    List<@Nullable RedisNode> primaries = Arrays.asList(bySlot);
    for (RedisNode node : List.copyOf(nodes.values())) {
      if (!primaries.contains(node)) {
        nodes.remove(node.server());
        node.close();
      }
    }
    return new Topology(true, primaries);
  }

  private RedisNode node(Server server) {
    RedisNode node =
        nodes.computeIfAbsent(
            server, key -> new RedisNode(key, login, background, () -> doubted = true));
    if (closed) {
      node.close();
    }
    return node;
  }
}
