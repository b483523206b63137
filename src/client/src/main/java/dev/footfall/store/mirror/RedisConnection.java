package dev.footfall.store.mirror;

import dev.footfall.store.hbase.Deadline;
import dev.footfall.store.mirror.MirrorAddress.Server;
import java.net.Socket;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.CommandArguments;
import redis.clients.jedis.Connection;
import redis.clients.jedis.JedisClientConfig;
import redis.clients.jedis.Protocol.Command;
import redis.clients.jedis.exceptions.JedisClusterException;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.exceptions.JedisRedirectionException;
import redis.clients.jedis.util.IOUtils;

/**
 * A borrowed connection, in RESP2, for one thread. Closing it gives it back. For Jedis's typed
 * commands, wrap it in {@code new Jedis(connection)}.
 *
 * <p>It has one socket for life and never reconnects, so every reply comes from the process that
 * {@link #runId} names. Once the deadline of the loan has passed, its commands fail.
 */
public final class RedisConnection extends Connection {
  private final RedisNode node;
  private final Socket plain;
  private final String runId;
  private final boolean cluster;
  private volatile @Nullable Deadline loan;
  private int unanswered;

  RedisConnection(RedisNode node, Socket plain, Socket socket, JedisClientConfig config) {
    super(() -> socket);
    this.node = node;
    this.plain = plain;
    initializeFromClientConfig(config);
    Map<String, String> info = info();
    String id = info.get("run_id");
    if (id == null) {
      throw new JedisDataException("its INFO has no run_id, which the mirror needs");
    }
    runId = id;
    cluster = "1".equals(info.get("cluster_enabled"));
  }

  /** The id of the server's process. It is another after a restart or a failover. */
  public String runId() {
    return runId;
  }

  public Server server() {
    return node.server();
  }

  /** Asks for the fields of INFO: those of the given sections, or of the default ones. */
  public Map<String, String> info(String... sections) {
    sendCommand(Command.INFO, sections);
    Map<String, String> fields = new HashMap<>();
    getBulkReply()
        .lines()
        .map(line -> line.split(":", 2))
        .filter(pair -> pair.length == 2)
        .forEach(pair -> fields.put(pair[0], pair[1]));
    return fields;
  }

  @Override
  public void sendCommand(CommandArguments command) {
    unanswered++;
    super.sendCommand(command);
  }

  /** Sends the buffered commands without waiting for a reply. */
  @Override
  public void flush() {
    super.flush();
  }

  @Override
  protected @Nullable Object readProtocolWithCheckingBroken() {
    unanswered--;
    try {
      return super.readProtocolWithCheckingBroken();
    } catch (JedisRedirectionException | JedisClusterException e) {
      node.doubt();
      throw e;
    } catch (JedisDataException e) {
      if (String.valueOf(e.getMessage()).contains("READONLY")) {
        // The server has become a replica. A new connection may find its successor.
        setBroken();
      }
      throw e;
    }
  }

  @Override
  public void connect() {
    if (plain.isClosed()) {
      setBroken();
      throw new JedisConnectionException("The connection to Redis has been closed");
    }
    super.connect();
  }

  @Override
  public void close() {
    Deadline deadline = loan;
    if (deadline != null) {
      loan = null;
      if (unanswered != 0) {
        // The next borrower would take those replies for its own.
        abort();
      }
      if (isBroken() && !deadline.hasPassed()) {
        // After a restart the others are dead too, and each would fail one call.
        node.discardIdle();
      }
      node.takeBack(this);
    }
  }

  RedisNode node() {
    return node;
  }

  boolean isCluster() {
    return cluster;
  }

  boolean isAborted() {
    return plain.isClosed();
  }

  void lend(Deadline deadline) {
    loan = deadline;
    setSoTimeout((int) Math.min(Integer.MAX_VALUE, deadline.left().toMillis() + 1));
  }

  /** A socket's timeout limits neither a write nor a reply that trickles in, but this does. */
  void abortIfOverdue() {
    Deadline deadline = loan;
    if (deadline != null && deadline.hasPassed()) {
      abort();
    }
  }

  /** Closes the socket beneath TLS, because closing TLS itself can wait for the server. */
  void abort() {
    IOUtils.closeQuietly(plain);
  }
}
