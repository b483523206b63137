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

/**
 * Tests that the tables end up exact after HBase delays writes, loses servers or acknowledgements,
 * or is unavailable.
 */
@Tag("slow")
class HbaseFaultsIT {

  @TempDir Path folder;

  @Test
  void aHeldBackWriteAndLostAcknowledgementsLeaveTheNewerValue() throws Exception {
    // Periodic checkpoints are off, because a checkpoint would wait for the held write and so block
    // the write that must overtake it.
    try (FaultHarness harness =
            new FaultHarness(folder, 2, "execution.checkpointing.interval", FaultHarness.ON_REQUEST)
                .run();
        Connection hbase = harness.pipeline.hbase();
        Admin admin = hbase.getAdmin()) {
      TableName table = harness.pipeline.table("user_profile");
      admin.modifyTable(
          TableDescriptorBuilder.newBuilder(admin.getDescriptor(table))
              .setCoprocessor(
                  CoprocessorDescriptorBuilder.newBuilder(WriteFaultCoprocessor.class.getName())
                      .setJarPath(coprocessorJar().toUri().toString())
                      .setProperty(WriteFaultCoprocessor.FOLDER, folder.toString())
                      .build())
              .build());

      harness.awaitCovered();
      harness.sender.send(harness.sender.event("held", 0));
      awaitMarker("holding");
      harness.sender.send(harness.sender.event("held", 0));
      awaitMarker("overtaken");
      harness.sender.startTraffic(30);
      awaitMarker("dropped");
      harness.sender.events();

      admin.flush(table);
      admin.majorCompact(table);
      FaultHarness.waitFor("the compaction")
          .until(
              () ->
                  admin.getLastMajorCompactionTimestamp(table) > 0
                      && admin.getCompactionState(table) == CompactionState.NONE);
      harness.assertExact();
    }
  }

  @Test
  void splitsMovesAndAKilledRegionServerLoseNothing() throws Exception {
    try (FaultHarness harness = new FaultHarness(folder, 6).run();
        Connection hbase = harness.pipeline.hbase();
        Admin admin = hbase.getAdmin()) {
      boolean balancing = admin.balancerSwitch(false, true);
      Set<ServerName> first = Set.copyOf(admin.getRegionServers());
      Process spare = ServerFaults.spareRegionServer(folder);
      ServerName second = null;
      try {
        harness.sender.startTraffic(300);
        harness.awaitCovered();
        TableName profiles = harness.pipeline.table("user_profile");
        admin.split(profiles, Bytes.toBytes("4000"));
        second =
            FaultHarness.waitFor("a second region server")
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
              Collections.max(
                  admin.getRegions(harness.pipeline.table(name)), RegionInfo.COMPARATOR);
          move(admin, region, second);
        }
        harness.awaitCovered();
        assertThat(admin.getRegions(second)).hasSize(4);
        assertThat(admin.getRegions(profiles)).hasSize(3);
      } finally {
        spare.destroyForcibly().waitFor();
        deleteZnode(harness, second);
        admin.balancerSwitch(balancing, true);
      }
      harness.assertExact();
    }
  }

  @Test
  @Tag("long")
  void anOutagePastEveryTimeoutCompletesNoCheckpointAndEndsByItself() throws Exception {
    try (FaultHarness harness =
        new FaultHarness(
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
      harness.awaitCovered();
      ServerFaults.kill(Service.HBASE);
      harness.sender.sendMixed(60_000, 20_000);
      harness.sender.flush();

      FaultHarness.waitFor("the writes to time out")
          .until(
              () -> {
                assertThat(harness.job().progress().accepted())
                    .as("events taken in")
                    .isLessThan(50_000);
                return harness.job().lastFailure().isPresent();
              });
      assertThat(harness.job().lastFailure().get()).contains("Check that HBase is running");
      FaultHarness.waitFor("a restart to fail")
          .until(() -> harness.rest("/exceptions").at("/exceptionHistory/entries").size() > 1);
      assertThat(harness.covered())
          .as("events that a checkpoint covers")
          .isEqualTo(EventSender.PARTITIONS);

      ServerFaults.restore();
      harness.assertExact();
    }
  }

  @Test
  void aMissingFamilyEndsTheJobWithItsCause() throws Exception {
    try (FaultHarness harness = new FaultHarness(folder, 8).run();
        Connection hbase = harness.pipeline.hbase();
        Admin admin = hbase.getAdmin()) {
      TableName events = harness.pipeline.table("user_event_behavior");
      ColumnFamilyDescriptor family =
          admin.getDescriptor(events).getColumnFamily(Bytes.toBytes("cf_meta"));
      admin.deleteColumnFamily(events, family.getName());
      harness.sender.sendMixed(100, 10);

      FaultHarness.waitFor("the job to fail")
          .until(() -> harness.job().status() == JobStatus.FAILED);
      assertThat(harness.job().lastFailure().get())
          .contains("user_event_behavior", "lacks a column family");
      assertThat(harness.pipeline.attempt(harness.runCommand()).err())
          .contains("no column family 'cf_meta'");
      assertThat(harness.pipeline.deadLetters()).isEmpty();

      admin.addColumnFamily(events, family);
      harness.run().assertExact();
    }
  }

  @Test
  void aSecondPipelineCannotClaimAQualifier() throws Exception {
    try (FaultHarness harness = new FaultHarness(folder, 14).run()) {
      harness.sender.startTraffic(50);
      Path other =
          Files.writeString(
              folder.resolve("other.sql"),
              Files.readString(harness.pipeline.sql)
                  .replaceFirst(harness.pipeline.name, "rival")
                  .replace("COUNT(*) AS ever", "SUM(price) AS ever"));

      CommandResult refused =
          harness.pipeline.attempt("run", "--sql", other.toString(), "--detach");

      assertThat(refused.status()).isEqualTo(1);
      assertThat(refused.err()).contains("'" + harness.pipeline.name + "' already owns stat:ever");
      harness.assertExact();
    }
  }

  /**
   * Moves a region to a server. The move is repeated because the master chooses another server
   * until the new one has reported to it.
   */
  private static void move(Admin admin, RegionInfo region, ServerName server) {
    FaultHarness.waitFor("the move")
        .until(
            () -> {
              admin.move(region.getEncodedNameAsBytes(), server);
              return admin.getRegions(server).contains(region);
            });
  }

  private void awaitMarker(String what) {
    FaultHarness.waitFor(what).until(() -> Files.exists(folder.resolve(what)));
  }

  /**
   * Builds the coprocessor's jar. The jar is kept in the stack's home folder, because the table
   * that uses it outlives the test.
   */
  private static Path coprocessorJar() throws IOException {
    Path jar = LocalCluster.stack().home().resolve("write-faults.jar");
    String entry = WriteFaultCoprocessor.class.getName().replace('.', '/') + ".class";
    try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar));
        InputStream in = WriteFaultCoprocessor.class.getResourceAsStream("/" + entry)) {
      out.putNextEntry(new JarEntry(entry));
      in.transferTo(out);
    }
    return jar;
  }

  /**
   * Deletes a killed region server's znode, as HBase's start script does after a crash, so that the
   * master does not have to wait for a timeout.
   */
  private static void deleteZnode(FaultHarness harness, ServerName server) throws Exception {
    String port = harness.pipeline.settings.asMap().get("hbase.zookeeper.property.clientPort");
    try (ZooKeeper zooKeeper = new ZooKeeper("127.0.0.1:" + port, 30_000, event -> {})) {
      zooKeeper.delete("/hbase/rs/" + server, -1);
    }
  }
}
