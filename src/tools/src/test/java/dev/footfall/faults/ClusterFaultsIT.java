package dev.footfall.faults;

import static dev.footfall.faults.FaultHarness.waitFor;
import static dev.footfall.secured.SecuredCluster.PIPELINE;
import static dev.footfall.secured.SecuredCluster.READER;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.footfall.job.TestPipeline;
import dev.footfall.local.ServerProcesses;
import dev.footfall.secured.FailoverFlink;
import dev.footfall.secured.SecuredCluster;
import dev.footfall.secured.SecuredHbase;
import dev.footfall.secured.SecuredKafka;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Kills the servers of a secured, replicated cluster under traffic, and compares every cell. */
@Tag("cluster")
class ClusterFaultsIT {
  private static final int USERS = 200;

  private static SecuredCluster cluster;
  private static ServerProcesses servers;

  @TempDir Path folder;

  @BeforeAll
  static void start() throws Exception {
    cluster = SecuredCluster.shared();
    servers = cluster.servers;
  }

  @Test
  void theJobAndServeOutliveTheirTicketsAndTheLossOfEachServer() throws Exception {
    String namespace = cluster.createNamespace();
    try (FaultHarness job = harness(namespace, cluster.flink).run()) {
      int port = servers.port();
      servers.start(
          "serve",
          cluster.footfall(cluster.settings(READER, namespace), "serve", "--port=" + port));
      startTraffic(job);
      job.assertExact();
      awaitServed(port, job);
      Instant expired = Instant.now().plus(SecuredCluster.TICKET_LIFETIME).plusSeconds(10);

      startTraffic(job);
      servers.kill(SecuredHbase.MASTER);
      assertCarriesOn(job);
      servers.restart(SecuredHbase.MASTER);
      cluster.hbase.awaitMaster();

      // Only a new connection needs a ticket, so a broker and every region server are replaced.
      waitFor("the first tickets to expire").until(() -> Instant.now().isAfter(expired));
      String broker = SecuredKafka.BROKERS.get(0);
      startTraffic(job);
      servers.kill(broker);
      // The comparison's own client would otherwise keep asking the dead broker.
      waitFor("Kafka to notice")
          .ignoreExceptions()
          .until(() -> job.kafka.describeCluster().nodes().get().size() == 2);
      // Brokers learn of it one by one, and a call that is sent to the old coordinator stays there.
      waitFor("a live coordinator of the job's group")
          .ignoreExceptions()
          .until(() -> job.covered() > 0);
      assertCarriesOn(job);
      servers.restart(broker);
      cluster.kafka.awaitBroker(broker);

      for (String regionServer : SecuredHbase.REGION_SERVERS) {
        startTraffic(job);
        servers.kill(regionServer);
        assertCarriesOn(job);
        servers.restart(regionServer);
        servers.awaitLog(regionServer, "Serving as");
      }
      awaitServed(port, job);
      // A restart would have logged in again.
      assertThat(job.checkpoints("restored")).isZero();
      servers.kill("serve");

      startTraffic(job);
      failOver(cluster.flink, job);
      job.assertExact();
    }
  }

  @Test
  void aNewLeaderKeepsTheJobWhateverItsFilesNowSayAndStoresNoSecret() throws Exception {
    FailoverFlink flink =
        new FailoverFlink(
            servers, List.of(cluster.kdc.jvmOption()), "application", cluster.hbase.zooKeeper());
    FaultHarness job = harness(cluster.createNamespace(), flink);
    Path config = folder.resolve("footfall.yaml");
    new ObjectMapper().writeValue(config.toFile(), job.pipeline.settings.asMap());
    try (job) {
      flink.startApplication("--sql", job.pipeline.sql.toString(), "--config", config.toString());
      waitFor("the job").ignoreExceptions().until(() -> job.attach() != null);
      startTraffic(job);
      assertThat(storedJobGraph(flink))
          .contains(job.pipeline.settings.asMap().get("kafka.sasl.jaas.config"))
          .doesNotContain("Krb5LoginModule");

      Files.writeString(job.pipeline.sql, "CREATE VIEW half_edited");
      failOver(flink, job);

      job.assertExact();
    } finally {
      flink.processes().forEach(servers::kill);
    }
  }

  private FaultHarness harness(String namespace, FailoverFlink flink) throws Exception {
    TestPipeline pipeline =
        new TestPipeline(
            folder,
            cluster
                .settings(PIPELINE, namespace)
                .with(flink.clientSettings())
                .with(FaultHarness.overrides())
                .with(Map.of("execution.checkpointing.interval", "2 s")));
    return new FaultHarness(pipeline, 18, () -> {});
  }

  /** Starts the traffic, and waits until the job has written some of it. */
  private static void startTraffic(FaultHarness job) throws Exception {
    long before = job.covered();
    job.sender.startTraffic(USERS);
    waitFor("traffic").ignoreExceptions().until(() -> job.covered() > before + 200);
  }

  private static void assertCarriesOn(FaultHarness job) throws Exception {
    long before = job.covered();
    waitFor("progress").until(() -> job.covered() > before + 1_000);
    job.assertExact();
  }

  private static void failOver(FailoverFlink flink, FaultHarness job) {
    servers.kill(flink.leader());
    servers.awaitLog(flink.standby(), "Restoring job");
    waitFor("a checkpoint of the new leader")
        .ignoreExceptions()
        .until(() -> job.checkpoints("completed") > 0);
  }

  private static void awaitServed(int port, FaultHarness job) throws Exception {
    long sent = job.sender.events().stream().filter(event -> event.user().equals("u1")).count();
    URI profile = URI.create("http://127.0.0.1:" + port + "/v1/profiles/u1");
    waitFor("serve")
        .atMost(Duration.ofMinutes(2))
        .ignoreExceptions()
        .untilAsserted(
            () -> {
              try (InputStream body = profile.toURL().openStream()) {
                String json = new String(body.readAllBytes(), UTF_8);
                assertThat(TestPipeline.json(json).path("stat:ever").asLong(-1)).isEqualTo(sent);
              }
            });
  }

  private static String storedJobGraph(FailoverFlink flink) throws Exception {
    try (Stream<Path> files = Files.walk(flink.storage())) {
      return Files.readString(
          files
              .filter(file -> file.getFileName().toString().startsWith("submittedJobGraph"))
              .findFirst()
              .orElseThrow(),
          ISO_8859_1);
    }
  }
}
