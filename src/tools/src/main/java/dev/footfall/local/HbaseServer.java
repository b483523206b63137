package dev.footfall.local;

import static dev.footfall.local.Ports.LOOPBACK;

import dev.footfall.store.hbase.HadoopSettings;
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

/**
 * Configures the local HBase, which runs ZooKeeper, a master and a region server in one process and
 * stores its data in local files.
 */
final class HbaseServer implements JavaServer {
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
    setTimings(site);
    seedZooKeeper(jvm.folder());
    try (OutputStream out = Files.newOutputStream(jvm.folder().conf().resolve("hbase-site.xml"))) {
      site.writeXml(out);
    }
    return List.of(
        "-Xmx3g",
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
        // The user's site files describe another cluster.
        Map.entry(HadoopSettings.SITE_FILES.key(), "false"),
        Map.entry("footfall.table.regions", "2"),
        Map.entry("footfall.bulk.staging", "file://" + folder.scratch().resolve("staging")));
  }

  private static void setStorage(Configuration site, ServiceFolder folder) {
    // This is not built with toUri(), because Hadoop takes a path literally and would not decode
    // percent escapes.
    site.set("hbase.rootdir", "file://" + folder.data());
    site.set("hbase.tmp.dir", folder.scratch().toString());
    site.set("hadoop.tmp.dir", folder.scratch().toString());
    // ZooKeeper's data is cleared on each start. Otherwise HBase would wait for the sessions of a
    // killed process to expire.
    site.set("hbase.zookeeper.property.dataDir", zooKeeperFolder(folder).toString());
    site.set("hbase.fs.tmp.dir", "file://" + folder.scratch().resolve("loading"));
    // Both must fit the old generation, which is two thirds of the heap. HBase's defaults do not.
    site.setFloat("hbase.regionserver.global.memstore.size", 0.25f);
    site.setFloat("hfile.block.cache.size", 0.27f);
    site.set("hbase.wal.provider", "filesystem");
    site.set("hbase.unsafe.stream.capability.enforce", "false");
  }

  private static Path zooKeeperFolder(ServiceFolder folder) {
    return folder.scratch().resolve("zookeeper");
  }

  /**
   * Writes an empty ZooKeeper snapshot whose transaction id is derived from the clock. ZooKeeper
   * permanently refuses a client that has seen a higher transaction id than its own. Because every
   * start has a higher id than the last, clients of the previous process are told to open new
   * sessions instead.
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

  private static void setTimings(Configuration site) {
    // The servers abort when their ZooKeeper sessions expire, so the sessions must outlast a
    // laptop's sleep.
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
