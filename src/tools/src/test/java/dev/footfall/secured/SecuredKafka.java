package dev.footfall.secured;

import dev.footfall.local.ServerProcesses;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.common.Uuid;

/** Three brokers that keep three copies of each topic, require Kerberos, and check permissions. */
public final class SecuredKafka {
  public static final String SUPERUSER = "kafka/localhost";
  public static final List<String> BROKERS = List.of("broker-0", "broker-1", "broker-2");

  /** The brokers talk to each other with no login, on listeners that clients are not told of. */
  private static final String PROPERTIES =
      """
      process.roles=broker,controller
      node.id=%d
      listeners=CLIENTS://localhost:%d,PEERS://localhost:%d,CONTROLLER://localhost:%d
      listener.security.protocol.map=CLIENTS:SASL_PLAINTEXT,PEERS:PLAINTEXT,CONTROLLER:PLAINTEXT
      inter.broker.listener.name=PEERS
      controller.listener.names=CONTROLLER
      controller.quorum.voters=%s
      log.dirs=%s
      listener.name.clients.gssapi.sasl.jaas.config=%s
      sasl.kerberos.service.name=kafka
      authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer
      super.users=User:kafka;User:ANONYMOUS
      default.replication.factor=3
      min.insync.replicas=2
      offsets.topic.num.partitions=3
      auto.create.topics.enable=false
      log.cleaner.dedupe.buffer.size=16777216
      initial.broker.registration.timeout.ms=300000
      """;

  private final ServerProcesses servers;
  private final Kdc kdc;
  private final List<Integer> clientPorts = new ArrayList<>();
  private final List<Integer> controllerPorts = new ArrayList<>();

  public SecuredKafka(ServerProcesses servers, Kdc kdc) throws IOException {
    this.servers = servers;
    this.kdc = kdc;
    for (int id = 0; id < BROKERS.size(); id++) {
      clientPorts.add(servers.port());
      controllerPorts.add(servers.port());
    }
  }

  public void start() throws Exception {
    String cluster = "--cluster-id=" + Uuid.randomUuid();
    for (int id = 0; id < BROKERS.size(); id++) {
      launch("format-" + id, "kafka.tools.StorageTool", "format", cluster, "--config=" + write(id));
    }
    for (int id = 0; id < BROKERS.size(); id++) {
      servers.awaitExit("format-" + id);
      launch(BROKERS.get(id), kdc.jvmOption(), "kafka.Kafka", file(id).toString());
    }
    BROKERS.forEach(this::awaitBroker);
  }

  public void awaitBroker(String name) {
    servers.awaitLog(name, "Kafka Server started");
  }

  /** Returns what a client needs, apart from its own login. */
  public Map<String, String> clientSettings() {
    return Map.of(
        "kafka.bootstrap.servers",
        clientPorts.stream().map(port -> "localhost:" + port).collect(Collectors.joining(",")),
        "kafka.security.protocol",
        "SASL_PLAINTEXT",
        "kafka.sasl.mechanism",
        "GSSAPI",
        "kafka.sasl.kerberos.service.name",
        "kafka");
  }

  private Path write(int id) throws IOException {
    List<String> voters = new ArrayList<>();
    controllerPorts.forEach(port -> voters.add(voters.size() + "@localhost:" + port));
    return Files.writeString(
        file(id),
        PROPERTIES.formatted(
            id,
            clientPorts.get(id),
            servers.port(),
            controllerPorts.get(id),
            String.join(",", voters),
            file(id).resolveSibling("data"),
            kdc.jaas(SUPERUSER)));
  }

  private Path file(int id) throws IOException {
    return servers.folder(BROKERS.get(id)).resolve("server.properties");
  }

  private void launch(String name, String... arguments) throws IOException {
    servers.start(name, servers.java(name, ServerProcesses.jars("kafka"), List.of(arguments)));
  }
}
