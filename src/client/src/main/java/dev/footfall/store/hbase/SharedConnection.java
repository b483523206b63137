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

/** One HBase connection for all in this JVM who have the same client settings. */
public final class SharedConnection {
  private static final Logger LOG = LoggerFactory.getLogger(SharedConnection.class);
  private static final Map<Map<String, String>, SharedConnection> OPEN = new HashMap<>();

  /** HBase's own timeouts run to many minutes. Writers retry above these for much longer. */
  private static final Map<String, String> DEFAULTS =
      Map.of(
          "hbase.rpc.timeout", "15000",
          "hbase.client.operation.timeout", "20000",
          "zookeeper.recovery.retry", "4",
          // A blank name gives the connection its own event loop, which ends with it.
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

  /** Where HBase is looked for, for messages. */
  public String address() {
    String quorum = configuration.get(HConstants.ZOOKEEPER_QUORUM);
    String port = configuration.get(HConstants.ZOOKEEPER_CLIENT_PORT);
    return quorum.contains(":") ? quorum : quorum + ":" + port;
  }

  @SuppressWarnings("FutureReturnValueIgnored")
  public // A connection that failed has nothing to close.
  void release() {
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
