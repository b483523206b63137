package dev.footfall.local;

import static dev.footfall.local.Ports.LOOPBACK;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.common.Uuid;

/** Configures the local Kafka, in which one process is both the broker and its KRaft controller. */
final class KafkaServer implements JavaServer {

  @Override
  public String jars() {
    return "kafka";
  }

  @Override
  public int portCount() {
    return 2;
  }

  @Override
  public List<String> configure(Jvm jvm, List<Integer> ports) throws IOException {
    Path data = jvm.folder().data();
    Path file = jvm.folder().conf().resolve("server.properties");
    try (OutputStream out = Files.newOutputStream(file)) {
      properties(data, ports).store(out, null);
    }
    if (!Files.exists(data.resolve("meta.properties"))) {
      jvm.run(
          List.of(
              "-XX:TieredStopAtLevel=1",
              "kafka.tools.StorageTool",
              "format",
              "--cluster-id=" + Uuid.randomUuid(),
              "--config=" + file));
    }
    return List.of("-Xmx768m", "kafka.Kafka", file.toString());
  }

  @Override
  public String readyMessage() {
    return "Kafka Server started";
  }

  @Override
  public Map<String, String> clientSettings(ServiceFolder folder, List<Integer> ports) {
    return Map.of(Service.KAFKA.addressKey(), LOOPBACK + ":" + ports.get(0));
  }

  private static Properties properties(Path data, List<Integer> ports) {
    String broker = "PLAINTEXT://" + LOOPBACK + ":" + ports.get(0);
    String controller = LOOPBACK + ":" + ports.get(1);
    Properties properties = new Properties();
    properties.put("process.roles", "broker,controller");
    properties.put("node.id", "1");
    properties.put("listeners", broker + ",CONTROLLER://" + controller);
    properties.put("advertised.listeners", broker);
    properties.put("controller.listener.names", "CONTROLLER");
    properties.put("controller.quorum.voters", "1@" + controller);
    properties.put("log.dirs", data.toString());
    properties.put("log.message.timestamp.type", "LogAppendTime");
    properties.put("log.retention.ms", "-1");
    properties.put("log.cleaner.dedupe.buffer.size", "16777216");
    properties.put("auto.create.topics.enable", "false");
    properties.put("broker.heartbeat.interval.ms", "500");
    // After a broker is killed, its replacement is refused until the old session expires, so
    // sessions are kept short.
    properties.put("broker.session.timeout.ms", "3000");
    properties.put("group.initial.rebalance.delay.ms", "0");
    properties.put("offsets.topic.num.partitions", "1");
    properties.put("offsets.topic.replication.factor", "1");
    properties.put("transaction.state.log.num.partitions", "1");
    properties.put("transaction.state.log.replication.factor", "1");
    properties.put("transaction.state.log.min.isr", "1");
    return properties;
  }
}
