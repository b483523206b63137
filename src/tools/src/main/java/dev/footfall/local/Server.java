package dev.footfall.local;

import java.io.IOException;
import java.util.List;
import java.util.Map;

/**
 * Describes how to configure and start one kind of server. A server's first port is the one to
 * which clients connect.
 */
sealed interface Server permits KafkaServer, HbaseServer, FlinkJobManager, FlinkTaskManager {

  static Server of(Service service) {
    return switch (service) {
      case KAFKA -> new KafkaServer();
      case HBASE -> new HbaseServer();
      case JOBMANAGER -> new FlinkJobManager();
      case TASKMANAGER -> new FlinkTaskManager();
    };
  }

  /** The name under which the installation keeps this server's jars. */
  String jars();

  int portCount();

  /** Whether the server returns to its earlier ports, so that its clients can reconnect. */
  default boolean keepsPorts() {
    return true;
  }

  /** Writes the configuration, and returns the JVM's options, main class and arguments. */
  List<String> configure(Jvm jvm, List<Integer> ports) throws IOException;

  /** The message that the server logs when it is ready for clients. */
  String readyMessage();

  /** The settings with which a client connects to the server. */
  Map<String, String> clientSettings(ServiceFolder folder, List<Integer> ports);
}
