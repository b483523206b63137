package dev.footfall.store.mirror;

import dev.footfall.FootfallException;
import dev.footfall.store.hbase.Deadline;
import dev.footfall.store.mirror.MirrorCounts.Outcome;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Protocol.Command;
import redis.clients.jedis.exceptions.JedisDataException;

/**
 * Runs a read's MGETs on the caller's thread, and sends them all before it waits for any. It never
 * throws because of Redis: an MGET that fails is left without values. It is safe for many threads.
 *
 * <p>After a server has failed a read, it is skipped until a probe in the background finds it
 * answering in time, so that only the reads under way wait for a server that hangs.
 */
final class ShardReader implements AutoCloseable {
  /** One MGET, whose keys are all in one slot. */
  static final class Fetch {
    final int slot;
    final byte[][] keys;

    /** It is null if the MGET failed. The element of a missing key is null too. */
    @Nullable List<byte[]> values;

    /** The server process that gave the values. */
    String runId = "";

    private @Nullable RedisConnection connection;

    Fetch(int slot, byte[][] keys) {
      this.slot = slot;
      this.keys = keys;
    }
  }

  private static final Duration PROBE_EVERY = Duration.ofMillis(200);
  private static final Duration PROBE_PATIENCE = RedisLogin.STEP_TIMEOUT.multipliedBy(3);
  private static final Duration RECONNECT_EVERY = Duration.ofSeconds(1);

  private final RedisServers servers;
  private final Duration timeout;
  private final MirrorCounts counts;

  /**
   * The servers that are skipped, each with the time of its next probe. The key is a node, or
   * {@link #servers} while the nodes are not known.
   */
  private final Map<Object, Deadline> skipped = new ConcurrentHashMap<>();

  private final AtomicReference<Deadline> nextReconnect =
      new AtomicReference<>(Deadline.in(Duration.ZERO));

  ShardReader(RedisServers servers, Duration timeout, MirrorCounts counts) {
    this.servers = servers;
    this.timeout = timeout;
    this.counts = counts;
    servers.background().execute(this::warmUp);
  }

  /** Leaves at least half of the caller's time for HBase. This is on the read path. */
  void run(List<Fetch> fetches, Deadline caller) {
    long now = System.nanoTime();
    Deadline deadline = new Deadline(now + Math.min(timeout.toNanos(), (caller.nanos() - now) / 2));
    List<RedisConnection> borrowed = new ArrayList<>(fetches.size());
    try {
      for (Fetch fetch : fetches) {
        fetch.connection = connection(fetch.slot, borrowed, deadline);
      }
      for (RedisConnection connection : borrowed) {
        send(connection, fetches);
      }
      for (RedisConnection connection : borrowed) {
        receive(connection, fetches, deadline);
      }
    } finally {
      borrowed.forEach(RedisConnection::close);
    }
  }

  /**
   * Reports that another process wrote the slot's gate. The server may have become a replica, and
   * new connections may find its successor.
   */
  void reconnect(int slot) {
    Deadline due = nextReconnect.get();
    if (due.hasPassed() && nextReconnect.compareAndSet(due, Deadline.in(RECONNECT_EVERY))) {
      RedisNode node = servers.knownPrimary(slot);
      if (node != null) {
        node.discardIdle();
        node.doubt();
      }
    }
  }

  @Override
  public void close() {
    servers.close();
  }

  private @Nullable RedisConnection connection(
      int slot, List<RedisConnection> borrowed, Deadline deadline) {
    RedisNode node = servers.knownPrimary(slot);
    for (RedisConnection connection : borrowed) {
      if (connection.node().equals(node)) {
        return connection;
      }
    }
    Object server = node == null ? servers : node;
    if (isSkipped(server, slot) || deadline.hasPassed()) {
      return null;
    }
    try {
      RedisConnection connection =
          node == null ? servers.borrow(slot, deadline) : node.borrow(deadline);
      borrowed.add(connection);
      return connection;
    } catch (RuntimeException e) {
      skip(server, slot, e);
      return null;
    }
  }

  private void send(RedisConnection connection, List<Fetch> fetches) {
    int slot = 0;
    try {
      for (Fetch fetch : fetches) {
        if (connection.equals(fetch.connection)) {
          slot = fetch.slot;
          connection.sendCommand(Command.MGET, fetch.keys);
        }
      }
      connection.flush();
    } catch (RuntimeException e) {
      skip(connection.node(), slot, e);
    }
  }

  private void receive(RedisConnection connection, List<Fetch> fetches, Deadline deadline) {
    for (Fetch fetch : fetches) {
      if (connection.equals(fetch.connection) && !connection.isBroken()) {
        try {
          connection.lend(deadline);
          fetch.values = connection.getBinaryMultiBulkReply();
          fetch.runId = connection.runId();
        } catch (JedisDataException refusal) {
          // It came at once, and may be about this slot alone, so the server is not skipped.
          explain(connection.node(), refusal);
        } catch (RuntimeException e) {
          connection.setBroken();
          skip(connection.node(), fetch.slot, e);
        }
      }
    }
  }

  private boolean isSkipped(Object server, int slot) {
    Deadline probeAt = skipped.get(server);
    if (probeAt != null && probeAt.hasPassed() && skipped.replace(server, probeAt, probing())) {
      servers.background().execute(() -> probe(server, slot));
    }
    return probeAt != null;
  }

  /**
   * The first probe starts at once, because the fault may have been one caller's short deadline.
   */
  private void skip(Object server, int slot, RuntimeException failure) {
    explain(server, failure);
    if (skipped.putIfAbsent(server, probing()) == null) {
      servers.background().execute(() -> probe(server, slot));
    }
  }

  private static Deadline probing() {
    return Deadline.in(PROBE_PATIENCE.plus(PROBE_EVERY));
  }

  private void probe(Object server, int slot) {
    try (RedisConnection connection = servers.borrow(slot, Deadline.in(PROBE_PATIENCE))) {
      connection.lend(Deadline.in(timeout));
      connection.sendCommand(Command.PING);
      var unused = connection.getMany(1);
      skipped.remove(server);
    } catch (RuntimeException e) {
      explain(server, e);
      if (server instanceof RedisNode node) {
        node.discardIdle();
      }
      skipped.put(server, Deadline.in(PROBE_EVERY));
    }
  }

  /** Connects, so that the first read need not, and a wrong setting is logged at the start. */
  private void warmUp() {
    try {
      for (RedisNode node : servers.primaries(Deadline.in(PROBE_PATIENCE))) {
        node.borrow(Deadline.in(PROBE_PATIENCE)).close();
      }
    } catch (RuntimeException e) {
      explain(servers, e);
    }
  }

  private void explain(Object server, RuntimeException failure) {
    if (!servers.isClosed()) {
      counts.explain(
          Outcome.UNAVAILABLE,
          failure instanceof FootfallException
              ? String.valueOf(failure.getMessage())
              : "Redis at %s failed a read (%s). Check it with `footfall doctor`."
                  .formatted(
                      server instanceof RedisNode node ? node.server() : servers.address(),
                      ExceptionUtils.getRootCauseMessage(failure)));
    }
  }
}
