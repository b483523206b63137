package dev.footfall.store.hbase;

import dev.footfall.config.Settings;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.client.AsyncConnection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A reference-counted HBase connection, shared by all callers in this JVM that have the same client
 * settings.
 */
public final class SharedConnection {
  private static final Logger LOG = LoggerFactory.getLogger(SharedConnection.class);
  private static final Map<Map<String, String>, SharedConnection> OPEN = new HashMap<>();

  /**
   * HBase's default timeouts are many minutes long, so these shorten them. Footfall's writers do
   * their own retries, for much longer.
   */
  private static final Map<String, String> DEFAULTS =
      Map.of(
          "hbase.rpc.timeout", "15000",
          "hbase.client.operation.timeout", "20000",
          "zookeeper.recovery.retry", "4",
          // A blank name gives the connection its own event loop, which stops when it is closed.
          "hbase.rpc.client.event-loop.config", "");

  private final Map<String, String> properties;
  private final Configuration configuration;
  private final CompletableFuture<AsyncConnection> connection;
  private int users;

  private SharedConnection(Map<String, String> properties) {
    this.properties = properties;
    configuration = HBaseConfiguration.create();
    properties.forEach(configuration::set);
    connection = ConnectionFactory.createAsyncConnection(configuration);
  }

  /** Each call must be matched by one {@link #release}. */
  public static SharedConnection acquire(Settings settings) {
    Map<String, String> properties = new HashMap<>(DEFAULTS);
    properties.putAll(settings.under("hbase."));
    properties.putAll(settings.under("zookeeper."));
    properties.putAll(settings.under("hadoop."));
    synchronized (OPEN) {
      SharedConnection shared = OPEN.get(properties);
      if (shared == null || shared.connection.isCompletedExceptionally()) {
        shared = new SharedConnection(properties);
        OPEN.put(properties, shared);
      }
      shared.users++;
      return shared;
    }
  }

  public CompletableFuture<AsyncConnection> connection() {
    return connection;
  }

  /** Returns the ZooKeeper address, for error messages. */
  public String address() {
    String quorum = configuration.get(HConstants.ZOOKEEPER_QUORUM);
    String port = configuration.get(HConstants.ZOOKEEPER_CLIENT_PORT);
    return quorum.contains(":") ? quorum : quorum + ":" + port;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A connection that failed has nothing to close.
  public void release() {
    synchronized (OPEN) {
      if (--users > 0) {
        return;
      }
      OPEN.remove(properties, this);
    }
    connection.thenAccept(SharedConnection::close);
  }

  private static void close(AsyncConnection connection) {
    try {
      connection.close();
    } catch (IOException e) {
      LOG.warn("Could not close the HBase connection", e);
    }
  }
}
