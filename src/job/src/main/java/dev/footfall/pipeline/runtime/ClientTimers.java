package dev.footfall.pipeline.runtime;

import java.util.Map;
import java.util.concurrent.ExecutorService;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.hadoop.hbase.client.AsyncConnectionImpl;
import org.apache.hadoop.hbase.ipc.AbstractRpcClient;
import org.apache.hbase.thirdparty.io.netty.util.Timer;

/**
 * Stops the three timer threads that the HBase client keeps in static fields. The client has no
 * call that stops them, and on a session cluster they would keep the classes of every finished job
 * loaded.
 */
final class ClientTimers {
  private static final Map<String, Class<?>> FIELDS =
      Map.of(
          "RETRY_TIMER", AsyncConnectionImpl.class,
          "WHEEL_TIMER", AbstractRpcClient.class,
          "IDLE_CONN_SWEEPER", AbstractRpcClient.class);

  private ClientTimers() {}

  static void stopAll() {
    FIELDS.forEach(ClientTimers::stop);
  }

  private static void stop(String field, Class<?> owner) {
    try {
      Object threads = FieldUtils.readDeclaredStaticField(owner, field, true);
      if (threads instanceof Timer timer) {
        timer.stop();
      } else {
        ((ExecutorService) threads).shutdownNow();
      }
    } catch (IllegalAccessException e) {
      throw new IllegalStateException("Cannot stop the HBase client's " + field, e);
    }
  }
}
