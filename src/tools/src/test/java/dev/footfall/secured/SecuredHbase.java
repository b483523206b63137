package dev.footfall.secured;

import dev.footfall.local.ServerProcesses;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;

/**
 * HDFS, ZooKeeper, an HBase master and two region servers, each a process of its own. HDFS and
 * HBase require Kerberos, and HBase checks permissions. Clients know HDFS by a name service.
 */
public final class SecuredHbase {
  public static final String SUPERUSER = "hbase/localhost";
  public static final String MASTER = "master";
  public static final List<String> REGION_SERVERS = List.of("regionserver-1", "regionserver-2");

  private static final String PRINCIPAL = Kdc.principal(SUPERUSER);
  private static final String ANY_PORT = "127.0.0.1:0";
  private static final String ACCESS = "org.apache.hadoop.hbase.security.access.AccessController";

  private final ServerProcesses servers;
  private final Kdc kdc;
  private final int zooKeeperPort;
  private final String nameNode;

  public SecuredHbase(ServerProcesses servers, Kdc kdc) throws IOException {
    this.servers = servers;
    this.kdc = kdc;
    zooKeeperPort = servers.port();
    nameNode = "localhost:" + servers.port();
  }

  public void start() throws Exception {
    startZooKeeper();
    String hdfs = "org.apache.hadoop.hdfs.server.";
    launch("format", hdfsSite(), hdfs + "namenode.NameNode", "-format");
    servers.awaitExit("format");
    launch("namenode", hdfsSite(), hdfs + "namenode.NameNode");
    launch("datanode", hdfsSite(), hdfs + "datanode.DataNode");
    servers.awaitLog("datanode", "Successfully sent block report");
    launch(MASTER, hbaseSite(), "org.apache.hadoop.hbase.master.HMaster", "start");
    for (String name : REGION_SERVERS) {
      launch(name, hbaseSite(), "org.apache.hadoop.hbase.regionserver.HRegionServer", "start");
    }
    awaitMaster();
  }

  public void awaitMaster() {
    servers.awaitLog(MASTER, "Master has completed initialization");
  }

  public String zooKeeper() {
    return "127.0.0.1:" + zooKeeperPort;
  }

  /** Returns what a client needs for HBase and HDFS, apart from its own login. */
  public Map<String, String> clientSettings() {
    return Map.ofEntries(
        Map.entry("hbase.zookeeper.quorum", "127.0.0.1"),
        Map.entry("hbase.zookeeper.property.clientPort", "" + zooKeeperPort),
        Map.entry("hbase.security.authentication", "kerberos"),
        Map.entry("hbase.master.kerberos.principal", PRINCIPAL),
        Map.entry("hbase.regionserver.kerberos.principal", PRINCIPAL),
        Map.entry("dfs.namenode.kerberos.principal", PRINCIPAL),
        Map.entry("dfs.data.transfer.protection", "authentication"),
        Map.entry("dfs.replication", "1"),
        Map.entry("dfs.nameservices", "store"),
        Map.entry("dfs.ha.namenodes.store", "first"),
        Map.entry("dfs.namenode.rpc-address.store.first", nameNode),
        Map.entry(
            "dfs.client.failover.proxy.provider.store",
            "org.apache.hadoop.hdfs.server.namenode.ha.ConfiguredFailoverProxyProvider"));
  }

  public static void writeSite(Path file, Map<String, String> properties) throws IOException {
    Configuration site = new Configuration(false);
    properties.forEach(site::set);
    try (OutputStream out = Files.newOutputStream(file)) {
      site.writeXml(out);
    }
  }

  private void startZooKeeper() throws IOException {
    Path folder = servers.folder("zookeeper");
    Path file =
        Files.write(
            folder.resolve("zoo.cfg"),
            List.of(
                "dataDir=" + folder,
                "clientPortAddress=127.0.0.1",
                "clientPort=" + zooKeeperPort,
                "maxClientCnxns=0",
                "forceSync=no",
                "admin.enableServer=false"));
    launch("zookeeper", Map.of(), "org.apache.zookeeper.server.ZooKeeperServerMain", "" + file);
  }

  private Map<String, String> hdfsSite() throws IOException {
    Map<String, String> site = new HashMap<>();
    site.put("hadoop.security.authentication", "kerberos");
    site.put("hadoop.tmp.dir", servers.folder("hdfs").toString());
    site.put("fs.defaultFS", "hdfs://" + nameNode);
    for (String role : List.of("namenode", "datanode")) {
      site.put("dfs." + role + ".kerberos.principal", PRINCIPAL);
      site.put("dfs." + role + ".keytab.file", kdc.keytab(SUPERUSER));
    }
    for (String address :
        List.of("namenode.http-", "datanode.", "datanode.ipc.", "datanode.http.")) {
      site.put("dfs." + address + "address", ANY_PORT);
    }
    site.put("dfs.datanode.hostname", "localhost");
    site.put("dfs.web.authentication.kerberos.principal", PRINCIPAL);
    site.put("dfs.block.access.token.enable", "true");
    site.put("dfs.data.transfer.protection", "authentication");
    // Otherwise a secured DataNode needs a privileged port or HTTPS.
    site.put("ignore.secure.ports.for.testing", "true");
    site.put("dfs.heartbeat.interval", "1s");
    return site;
  }

  private Map<String, String> hbaseSite() {
    Map<String, String> site = new HashMap<>(clientSettings());
    site.put("hadoop.security.authentication", "kerberos");
    site.put("fs.defaultFS", "hdfs://store");
    site.put("hbase.rootdir", "hdfs://store/hbase");
    site.put("hbase.cluster.distributed", "true");
    site.put("hbase.wal.provider", "filesystem");
    site.put("hbase.master.hostname", "localhost");
    site.put("hbase.unsafe.regionserver.hostname", "localhost");
    for (String role : List.of("master", "regionserver")) {
      site.put("hbase." + role + ".keytab.file", kdc.keytab(SUPERUSER));
      site.put("hbase." + role + ".ipc.address", "127.0.0.1");
      site.put("hbase." + role + ".port", "0");
      site.put("hbase." + role + ".info.port", "-1");
      site.put("hbase.coprocessor." + role + ".classes", ACCESS);
    }
    site.put("hbase.security.authorization", "true");
    site.put(
        "hbase.coprocessor.region.classes",
        ACCESS + ",org.apache.hadoop.hbase.security.token.TokenProvider");
    site.put("zookeeper.session.timeout", "20000");
    site.put("hbase.master.wait.on.regionservers.mintostart", "1");
    site.put("hbase.lease.recovery.first.pause", "1000");
    return site;
  }

  private void launch(String name, Map<String, String> site, String... main) throws IOException {
    Path folder = servers.folder(name);
    for (String file : List.of("core-site.xml", "hdfs-site.xml", "hbase-site.xml")) {
      writeSite(folder.resolve(file), site);
    }
    // HDFS insists on the folders of its web pages, which its Maven jars leave out.
    for (String pages : List.of("hdfs", "datanode", "static")) {
      Files.createDirectories(folder.resolve("webapps").resolve(pages));
    }
    List<String> arguments = new ArrayList<>(List.of(kdc.jvmOption()));
    arguments.addAll(List.of(main));
    servers.start(name, servers.java(name, ServerProcesses.jars("hbase"), arguments));
  }
}
