package dev.footfall.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.local.CommandResult;
import dev.footfall.local.LocalCluster;
import dev.footfall.local.Service;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import org.apache.flink.api.common.JobStatus;
import org.apache.hadoop.hbase.ServerName;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Admin;
import org.apache.hadoop.hbase.client.ColumnFamilyDescriptor;
import org.apache.hadoop.hbase.client.CompactionState;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.CoprocessorDescriptorBuilder;
import org.apache.hadoop.hbase.client.RegionInfo;
import org.apache.hadoop.hbase.client.TableDescriptorBuilder;
import org.apache.hadoop.hbase.util.Bytes;
import org.apache.zookeeper.ZooKeeper;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** HBase delays writes, loses servers and acknowledgements, and goes away. */
@Tag("slow")
class HbaseFaultsIT {

  @TempDir Path folder;

  @Test
  void aHeldBackWriteAndLostAcknowledgementsLeaveTheNewerValue() throws Exception {
    // A checkpoint would wait for the held write, and so keep its successor back.
    try (Rig rig = new Rig(folder, 2, "execution.checkpointing.interval", Rig.ON_REQUEST).run();
        Connection hbase = rig.pipeline.hbase();
        Admin admin = hbase.getAdmin()) {
      TableName table = rig.pipeline.table("user_profile");
      admin.modifyTable(
          TableDescriptorBuilder.newBuilder(admin.getDescriptor(table))
              .setCoprocessor(
                  CoprocessorDescriptorBuilder.newBuilder(Saboteur.class.getName())
                      .setJarPath(saboteurJar().toUri().toString())
                      .setProperty(Saboteur.FOLDER, folder.toString())
                      .build())
              .build());

      rig.awaitCovered();
      rig.ledger.send(rig.ledger.event("held", 0));
      awaitProof("holding");
      rig.ledger.send(rig.ledger.event("held", 0));
      awaitProof("overtaken");
      rig.ledger.flow(30);
      awaitProof("dropped");
      rig.ledger.events();

      admin.flush(table);
      admin.majorCompact(table);
      Rig.patiently("the compaction")
          .until(
              () ->
                  admin.getLastMajorCompactionTimestamp(table) > 0
                      && admin.getCompactionState(table) == CompactionState.NONE);
      rig.assertExact();
    }
  }

  @Test
  void splitsMovesAndAKilledRegionServerLoseNothing() throws Exception {
    try (Rig rig = new Rig(folder, 6).run();
        Connection hbase = rig.pipeline.hbase();
        Admin admin = hbase.getAdmin()) {
      boolean balancing = admin.balancerSwitch(false, true);
      Set<ServerName> first = Set.copyOf(admin.getRegionServers());
      Process spare = Servers.spareRegionServer(folder);
      ServerName second = null;
      try {
        rig.ledger.flow(300);
        rig.awaitCovered();
        TableName profiles = rig.pipeline.table("user_profile");
        admin.split(profiles, Bytes.toBytes("4000"));
        second =
            Rig.patiently("a second region server")
                .until(
                    () ->
                        admin.getRegionServers().stream()
                            .filter(it -> !first.contains(it))
                            .findFirst(),
                    Optional::isPresent)
                .get();
        for (String name :
            List.of("user_profile", "user_event_behavior", "user_event_index", "footfall_meta")) {
          RegionInfo region =
              Collections.max(admin.getRegions(rig.pipeline.table(name)), RegionInfo.COMPARATOR);
          move(admin, region, second);
        }
        rig.awaitCovered();
        assertThat(admin.getRegions(second)).hasSize(4);
        assertThat(admin.getRegions(profiles)).hasSize(3);
      } finally {
        spare.destroyForcibly().waitFor();
        forget(rig, second);
        admin.balancerSwitch(balancing, true);
      }
      rig.assertExact();
    }
  }

  @Test
  void anOutagePastEveryTimeoutCompletesNoCheckpointAndEndsByItself() throws Exception {
    try (Rig rig =
        new Rig(
                folder,
                7,
                "hbase.rpc.timeout",
                "2000",
                "hbase.client.operation.timeout",
                "4000",
                "footfall.write.timeout",
                "8s",
                "execution.checkpointing.timeout",
                "12 s")
            .run()) {
      rig.awaitCovered();
      Servers.kill(Service.HBASE);
      rig.ledger.sendMixed(60_000, 20_000);
      rig.ledger.flush();

      Rig.patiently("the writes to time out")
          .until(
              () -> {
                assertThat(rig.job().progress().accepted())
                    .as("events taken in")
                    .isLessThan(50_000);
                return rig.job().lastFailure().isPresent();
              });
      assertThat(rig.job().lastFailure().get()).contains("Check that HBase is running");
      Rig.patiently("a restart to fail")
          .until(() -> rig.rest("/exceptions").at("/exceptionHistory/entries").size() > 1);
      assertThat(rig.covered()).as("events that a checkpoint covers").isEqualTo(Ledger.PARTITIONS);

      Servers.restore();
      rig.assertExact();
    }
  }

  @Test
  void aMissingFamilyEndsTheJobWithItsCause() throws Exception {
    try (Rig rig = new Rig(folder, 8).run();
        Connection hbase = rig.pipeline.hbase();
        Admin admin = hbase.getAdmin()) {
      TableName events = rig.pipeline.table("user_event_behavior");
      ColumnFamilyDescriptor family =
          admin.getDescriptor(events).getColumnFamily(Bytes.toBytes("cf_meta"));
      admin.deleteColumnFamily(events, family.getName());
      rig.ledger.sendMixed(100, 10);

      Rig.patiently("the job to fail").until(() -> rig.job().status() == JobStatus.FAILED);
      assertThat(rig.job().lastFailure().get())
          .contains("user_event_behavior", "lacks a column family");
      assertThat(rig.pipeline.attempt(rig.runCommand()).err())
          .contains("no column family 'cf_meta'");
      assertThat(rig.pipeline.deadLetters()).isEmpty();

      admin.addColumnFamily(events, family);
      rig.run().assertExact();
    }
  }

  @Test
  void aSecondPipelineCannotClaimAQualifier() throws Exception {
    try (Rig rig = new Rig(folder, 14).run()) {
      rig.ledger.flow(50);
      Path other =
          Files.writeString(
              folder.resolve("other.sql"),
              Files.readString(rig.pipeline.sql)
                  .replaceFirst(rig.pipeline.name, "rival")
                  .replace("COUNT(*) AS ever", "SUM(price) AS ever"));

      CommandResult refused = rig.pipeline.attempt("run", "--sql", other.toString(), "--detach");

      assertThat(refused.status()).isEqualTo(1);
      assertThat(refused.err()).contains("'" + rig.pipeline.name + "' already owns stat:ever");
      rig.assertExact();
    }
  }

  /** The master sends a region elsewhere until the server has reported to it. */
  private static void move(Admin admin, RegionInfo region, ServerName server) {
    Rig.patiently("the move")
        .until(
            () -> {
              admin.move(region.getEncodedNameAsBytes(), server);
              return admin.getRegions(server).contains(region);
            });
  }

  private void awaitProof(String what) {
    Rig.patiently(what).until(() -> Files.exists(folder.resolve(what)));
  }

  /** It stays in the stack's home, because the table outlives the test. */
  private static Path saboteurJar() throws IOException {
    Path jar = LocalCluster.stack().home().resolve("saboteur.jar");
    String entry = Saboteur.class.getName().replace('.', '/') + ".class";
    try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar));
        InputStream in = Saboteur.class.getResourceAsStream("/" + entry)) {
      out.putNextEntry(new JarEntry(entry));
      in.transferTo(out);
    }
    return jar;
  }

  /** As HBase's start script does after a crash, so that the master need not await a timeout. */
  private static void forget(Rig rig, ServerName server) throws Exception {
    String port = rig.pipeline.settings.asMap().get("hbase.zookeeper.property.clientPort");
    try (ZooKeeper zooKeeper = new ZooKeeper("127.0.0.1:" + port, 30_000, event -> {})) {
      zooKeeper.delete("/hbase/rs/" + server, -1);
    }
  }
}
