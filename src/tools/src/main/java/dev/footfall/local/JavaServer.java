package dev.footfall.local;

import java.io.IOException;
import java.util.List;

/** A server that runs from the installation's jars. */
sealed interface JavaServer extends Server
    permits KafkaServer, HbaseServer, FlinkJobManager, FlinkTaskManager {

  /** The name under which the installation keeps this server's jars. */
  String jars();

  /** Writes the configuration, and returns the JVM's options, main class and arguments. */
  List<String> configure(Jvm jvm, List<Integer> ports) throws IOException;

  @Override
  default Process launch(ServiceFolder folder, List<Integer> ports, String started)
      throws IOException {
    Jvm jvm = new Jvm(folder, Installation.find().classPath(jars()));
    return jvm.detach(started, configure(jvm, ports));
  }
}
