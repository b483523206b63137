package dev.footfall.local;

import static dev.footfall.local.Ports.LOOPBACK;

import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.zookeeper.server.DataTree;
import org.apache.zookeeper.server.persistence.FileTxnSnapLog;

/** Standalone HBase: ZooKeeper, a master and a region server in one process, on local files. */
final class HbaseServer implements Server {
  private static final String CLIENT_PORT = "hbase.zookeeper.property.clientPort";

  @Override
  public String jars() {
    return "hbase";
  }

  @Override
  public int portCount() {
    return 1;
  }

  @Override
  public List<String> configure(Jvm jvm, List<Integer> ports) throws IOException {
    Configuration site = new Configuration(false);
    setStorage(site, jvm.folder());
    setNetwork(site, ports.get(0));
    setPace(site);
    seedZooKeeper(jvm.folder());
    try (OutputStream out = Files.newOutputStream(jvm.folder().conf().resolve("hbase-site.xml"))) {
      site.writeXml(out);
    }
    return List.of(
        "-Xmx2g",
        "-Dzookeeper.forceSync=no",
        "-Dorg.apache.hbase.thirdparty.io.netty.tryReflectionSetAccessible=true",
        "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED",
        "org.apache.hadoop.hbase.master.HMaster",
        "start");
  }

  @Override
  public String readyMessage() {
    return "Master has completed initialization";
  }

  @Override
  public Map<String, String> clientSettings(ServiceFolder folder, List<Integer> ports) {
    return Map.ofEntries(
        Map.entry(Service.HBASE.addressKey(), LOOPBACK),
        Map.entry(CLIENT_PORT, ports.get(0).toString()),
        Map.entry("footfall.table.regions", "2"),
        Map.entry("footfall.bulk.staging", "file://" + folder.scratch().resolve("staging")));
  }

  private static void setStorage(Configuration site, ServiceFolder folder) {
    // Hadoop takes a path as it is written, and would not decode a URI's escapes.
    site.set("hbase.rootdir", "file://" + folder.data());
    site.set("hbase.tmp.dir", folder.scratch().toString());
    site.set("hadoop.tmp.dir", folder.scratch().toString());
    // Each start clears this, or HBase would wait for a killed process's sessions to expire.
    site.set("hbase.zookeeper.property.dataDir", zooKeeperFolder(folder).toString());
    site.set("hbase.fs.tmp.dir", "file://" + folder.scratch().resolve("loading"));
    site.set("hbase.wal.provider", "filesystem");
    site.set("hbase.unsafe.stream.capability.enforce", "false");
  }

  private static Path zooKeeperFolder(ServiceFolder folder) {
    return folder.scratch().resolve("zookeeper");
  }

  /**
   * ZooKeeper turns away, for ever, a client that has seen a later transaction than its own last.
   * So each start counts on from the clock, and clients of the last process are told to open new
   * sessions.
   */
  private static void seedZooKeeper(ServiceFolder folder) throws IOException {
    File data = zooKeeperFolder(folder).resolve("zookeeper_0").toFile();
    DataTree empty = new DataTree();
    empty.lastProcessedZxid = System.currentTimeMillis() << 16;
    FileTxnSnapLog files = new FileTxnSnapLog(data, data);
    try {
      files.save(empty, new ConcurrentHashMap<>(), false);
    } finally {
      files.close();
    }
  }

  private static void setNetwork(Configuration site, int port) {
    site.set(Service.HBASE.addressKey(), LOOPBACK);
    site.setInt(CLIENT_PORT, port);
    site.set("hbase.master.hostname", "localhost");
    site.set("hbase.unsafe.regionserver.hostname", "localhost");
    for (String role : List.of("master", "regionserver")) {
      site.set("hbase." + role + ".ipc.address", LOOPBACK);
      site.setInt("hbase." + role + ".port", 0);
      site.setInt("hbase." + role + ".info.port", -1);
    }
  }

  private static void setPace(Configuration site) {
    // Sessions must outlast a laptop's sleep: the servers abort when theirs expire.
    site.setInt("hbase.zookeeper.property.tickTime", 36_000_000);
    site.setInt("zookeeper.session.timeout.localHBaseCluster", 720_000_000);
    // There is only one region server to wait for.
    site.setInt("hbase.master.wait.on.regionservers.mintostart", 1);
    site.setInt("hbase.master.wait.on.regionservers.maxtostart", 1);
    site.setInt("hbase.regionserver.msginterval", 500);
    site.setInt("hbase.procedure.remote.dispatcher.delay.msec", 10);
    site.setInt("hbase.assignment.dispatch.wait.msec", 10);
    site.setInt("hbase.regionserver.handler.count", 10);
  }
}
