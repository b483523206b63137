package dev.footfall.store.hbase;

import dev.footfall.config.Settings;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.client.AsyncConnection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.security.User;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A reference-counted HBase connection, shared by all callers in this JVM that have the same client
 * settings.
 */
public final class SharedConnection {
  private static final Logger LOG = LoggerFactory.getLogger(SharedConnection.class);
  private static final Map<HadoopSettings, SharedConnection> OPEN = new HashMap<>();

  /**
   * A blank value gives a connection its own event loop, which stops with it and so cannot outlive
   * a job's classes. HBase stops that loop and then gives it one more task, so closing such a
   * connection can throw.
   */
  private static final String EVENT_LOOP = "hbase.rpc.client.event-loop.config";

  private final HadoopSettings properties;
  private final Configuration configuration;
  private final User user;
  private final CompletableFuture<AsyncConnection> opened;

  /** The opened connection, once HBase has had the chance to refuse its login. */
  private final CompletableFuture<AsyncConnection> connection;

  private int users;

  private SharedConnection(HadoopSettings properties) {
    this.properties = properties;
    configuration = properties.configuration();
    configuration.setIfUnset(EVENT_LOOP, "");
    user = Login.user(configuration);
    opened = ConnectionFactory.createAsyncConnection(configuration, user);
    connection = opened.thenCompose(open -> AuthenticationCheck.run(open, user.getName()));
  }

  /** Each call must be matched by one {@link #release}. */
  public static SharedConnection acquire(Settings settings) {
    HadoopSettings properties = HadoopSettings.of(settings);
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

  public User user() {
    return user;
  }

  /** Returns the configuration for a further connection, which uses the process's event loop. */
  public Configuration configuration() {
    Configuration copy = new Configuration(configuration);
    copy.unset(EVENT_LOOP);
    return copy;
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
    opened.thenAccept(SharedConnection::close);
  }

  private static void close(AsyncConnection connection) {
    try {
      try {
        connection.close();
      } catch (RejectedExecutionException loopHasEnded) {
        // See EVENT_LOOP. The second call closes the rest, such as the ZooKeeper client.
        connection.close();
      }
    } catch (IOException e) {
      LOG.warn("Could not close the HBase connection", e);
    }
  }
}
