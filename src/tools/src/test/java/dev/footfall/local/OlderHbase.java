package dev.footfall.local;

import static dev.footfall.local.Ports.LOOPBACK;

import dev.footfall.config.Settings;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.hbase.HBaseConfiguration;
import org.apache.hadoop.hbase.client.Connection;
import org.apache.hadoop.hbase.client.ConnectionFactory;
import org.apache.hadoop.hbase.io.compress.Compression.Algorithm;
import org.apache.hadoop.hbase.io.hfile.HFile;
import org.apache.hadoop.hbase.security.User;
import org.apache.hadoop.hbase.security.access.AccessController;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.ZooKeeperServer;

/**
 * An older release of HBase, as a master process and a region server process. It checks
 * permissions, and the user who runs the tests starts with none.
 *
 * <p>ZooKeeper runs in this process, because the one inside HBase 2.2 listens on every interface.
 */
final class OlderHbase implements AutoCloseable {
  private static final String SUPERUSER = "hbase-superuser";
  private static final Duration START_LIMIT = Duration.ofMinutes(5);
  private static final int TICK_MILLIS = 30_000;

  private final Path home;
  private final List<Path> jars;
  private final ServerCnxnFactory zooKeeper;
  private final List<Process> processes = new ArrayList<>();
  private final ServiceFolder master;

  private OlderHbase(String line) throws IOException {
    Installation installation = Installation.find();
    jars = installation.classPath("hbase-" + line);
    // The home is under target/, so that the logs can be read after a failure.
    home = installation.root().resolve("src/tools/target/hbase-" + line);
    FileUtils.deleteDirectory(home.toFile());
    master = new ServiceFolder(home.resolve("master"), Service.HBASE);
    zooKeeper = ServerCnxnFactory.createFactory(new InetSocketAddress(LOOPBACK, 0), 0);
  }

  /**
   * Starts the release that {@code src/servers/hbase-<line>} lists.
   *
   * @param overrides further entries of the servers' {@code hbase-site.xml}
   */
  static OlderHbase start(String line, Map<String, String> overrides) throws Exception {
    OlderHbase hbase = new OlderHbase(line);
    try {
      hbase.launch(overrides);
      return hbase;
    } catch (Exception e) {
      hbase.close();
      throw e;
    }
  }

  Map<String, String> clientSettings() {
    return new HbaseServer().clientSettings(master, List.of(zooKeeper.getLocalPort()));
  }

  Connection connectAsSuperuser() throws IOException {
    Configuration configuration = HBaseConfiguration.create();
    new Settings(clientSettings()).under("hbase.").forEach(configuration::set);
    return ConnectionFactory.createConnection(
        configuration, User.create(UserGroupInformation.createRemoteUser(SUPERUSER)));
  }

  List<Algorithm> codecsOfBulkLoadedFiles() throws IOException {
    Configuration configuration = new Configuration();
    List<Algorithm> codecs = new ArrayList<>();
    // HBase appends a sequence id to the name of each file that it loads.
    for (File file : FileUtils.listFiles(master.data().toFile(), null, true)) {
      if (file.getName().matches("\\w+_SeqId_\\d+_")) {
        try (HFile.Reader reader =
            HFile.createReader(
                FileSystem.getLocal(configuration),
                new org.apache.hadoop.fs.Path(file.toString()),
                configuration)) {
          codecs.add(reader.getTrailer().getCompressionCodec());
        }
      }
    }
    return codecs;
  }

  @Override
  public void close() {
    processes.forEach(process -> process.destroyForcibly().onExit().join());
    zooKeeper.shutdown();
  }

  private void launch(Map<String, String> overrides) throws IOException, InterruptedException {
    File data = Files.createDirectories(home.resolve("zookeeper")).toFile();
    zooKeeper.startup(new ZooKeeperServer(data, data, TICK_MILLIS));
    ServiceFolder regionServer = new ServiceFolder(home.resolve("regionserver"), Service.HBASE);
    launch(master, "org.apache.hadoop.hbase.master.HMaster", overrides);
    launch(regionServer, "org.apache.hadoop.hbase.regionserver.HRegionServer", overrides);
    ServerLog log = new ServerLog(master);
    String ready = new HbaseServer().readyMessage();
    Polling.until(
        START_LIMIT, () -> log.contains(ready) || !processes.stream().allMatch(Process::isAlive));
    if (!log.contains(ready)) {
      throw new ServerLog(processes.get(1).isAlive() ? master : regionServer)
          .failure("did not start");
    }
  }

  private void launch(ServiceFolder folder, String mainClass, Map<String, String> overrides)
      throws IOException {
    folder.prepare();
    Jvm jvm = new Jvm(folder, jars);
    new HbaseServer().configure(jvm, List.of(zooKeeper.getLocalPort()));
    Path file = folder.conf().resolve("hbase-site.xml");
    Configuration site = new Configuration(false);
    site.addResource(file.toUri().toURL());
    site.setBoolean("hbase.cluster.distributed", true);
    site.set("hbase.rootdir", "file://" + master.data());
    site.set("hbase.regionserver.hostname", "localhost");
    site.setBoolean("hbase.security.authorization", true);
    for (String host : List.of("master", "regionserver", "region")) {
      site.set("hbase.coprocessor." + host + ".classes", AccessController.class.getName());
    }
    overrides.forEach(site::set);
    try (OutputStream out = Files.newOutputStream(file)) {
      site.writeXml(out);
    }
    Process process =
        jvm.detach(
            Instant.now().toString(),
            List.of("-Xmx768m", "-DHADOOP_USER_NAME=" + SUPERUSER, mainClass, "start"));
    processes.add(process);
    Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
  }
}
