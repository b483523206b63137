package dev.footfall.local;

import java.io.IOException;
import java.util.List;
import java.util.Map;

/**
 * Describes how to configure and start one kind of server. A server's first port is the one to
 * which clients connect.
 */
sealed interface Server permits JavaServer, RedisServer {

  static Server of(Service service) {
    return switch (service) {
      case KAFKA -> new KafkaServer();
      case HBASE -> new HbaseServer();
      case REDIS -> new RedisServer();
      case JOBMANAGER -> new FlinkJobManager();
      case TASKMANAGER -> new FlinkTaskManager();
    };
  }

  int portCount();

  /** Whether the server returns to its earlier ports, so that its clients can reconnect. */
  default boolean keepsPorts() {
    return true;
  }

  /**
   * Starts a process that keeps running after this one ends. {@code started} goes on its command
   * line, where {@link LaunchedProcess} finds it.
   */
  Process launch(ServiceFolder folder, List<Integer> ports, String started) throws IOException;

  /** The message that the server logs when it is ready for clients. */
  String readyMessage();

  /** The settings with which a client connects to the server. */
  Map<String, String> clientSettings(ServiceFolder folder, List<Integer> ports);
}
