package dev.footfall.local;

import java.io.IOException;
import java.util.List;
import java.util.Map;

/** What is particular to one kind of server. Its first port is the one for clients. */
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

  /** Writes the configuration, and returns the JVM's options, main class and arguments. */
  List<String> configure(Jvm jvm, List<Integer> ports) throws IOException;

  /** What the server logs once it can serve. */
  String readyMessage();

  /** What a client needs to use the server. */
  Map<String, String> clientSettings(ServiceFolder folder, List<Integer> ports);
}
