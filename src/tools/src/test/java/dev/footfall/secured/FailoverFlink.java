package dev.footfall.secured;

import dev.footfall.job.FootfallJob;
import dev.footfall.local.Installation;
import dev.footfall.local.ServerProcesses;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.configuration.YamlParserUtils;
import org.apache.flink.container.entrypoint.StandaloneApplicationClusterEntryPoint;

/** A Flink cluster of two JobManagers, which elect a leader in ZooKeeper, and two TaskManagers. */
public final class FailoverFlink {
  /** The session cluster's own principal. */
  public static final String USER = "flink";

  private static final String SESSION =
      "org.apache.flink.runtime.entrypoint.StandaloneSessionClusterEntrypoint";
  private static final String COMMON =
      """
      jobmanager.rpc.address=127.0.0.1
      jobmanager.rpc.port=0
      jobmanager.bind-host=127.0.0.1
      rest.address=127.0.0.1
      rest.bind-address=127.0.0.1
      rest.server.max-content-length=536870912
      web.submit.enable=false
      metrics.fetcher.update-interval=500 ms
      pekko.ask.timeout=60 s
      high-availability.type=zookeeper
      high-availability.zookeeper.client.session-timeout=20000
      taskmanager.host=127.0.0.1
      taskmanager.bind-host=127.0.0.1
      taskmanager.numberOfTaskSlots=2
      taskmanager.cpu.cores=2.0
      taskmanager.memory.framework.heap.size=128m
      taskmanager.memory.framework.off-heap.size=128m
      taskmanager.memory.task.heap.size=640m
      taskmanager.memory.task.off-heap.size=256m
      taskmanager.memory.network.min=64m
      taskmanager.memory.network.max=64m
      taskmanager.memory.managed.size=512m
      taskmanager.memory.jvm-metaspace.size=1g
      taskmanager.memory.jvm-overhead.min=256m
      taskmanager.memory.jvm-overhead.max=256m
      """;

  private final ServerProcesses servers;
  private final List<String> jvmOptions;
  private final Map<String, String> environment = new HashMap<>();
  private final String name;
  private final Map<String, Object> options = new HashMap<>();
  private final List<Integer> restPorts;
  private String stateFolder;

  public FailoverFlink(
      ServerProcesses servers, List<String> jvmOptions, String name, String zooKeeper)
      throws IOException {
    this.servers = servers;
    this.jvmOptions = jvmOptions;
    this.name = name;
    restPorts = List.of(servers.port(), servers.port());
    COMMON.lines().map(line -> line.split("=")).forEach(pair -> options.put(pair[0], pair[1]));
    options.put("high-availability.zookeeper.quorum", zooKeeper);
    options.put("high-availability.cluster-id", name);
    stateFolder = "file://" + storage();
  }

  /** Returns the folder that holds the site files, or else the job graphs and the state. */
  public Path storage() throws IOException {
    return servers.folder(name);
  }

  /**
   * Starts a session cluster as it is run beside HDFS: with Hadoop on its class path, site files
   * and a keytab. It keeps job graphs, checkpoints and savepoints in the given folder of HDFS.
   */
  public void startSession(Kdc kdc, String hdfsFolder, Map<String, String> hadoop)
      throws IOException {
    stateFolder = hdfsFolder;
    Map<String, String> site = new HashMap<>(hadoop);
    site.keySet().removeIf(key -> key.startsWith("hbase."));
    site.put("hadoop.security.authentication", "kerberos");
    SecuredHbase.writeSite(storage().resolve("core-site.xml"), site);
    options.put("security.kerberos.login.keytab", kdc.keytab(USER));
    options.put("security.kerberos.login.principal", Kdc.principal(USER));
    options.put("security.kerberos.login.use-ticket-cache", "false");
    List<Path> hadoopJars = new ArrayList<>(ServerProcesses.jars("hbase"));
    hadoopJars.removeIf(jar -> jar.getFileName().toString().matches("(hbase|log4j|slf4j)-.*"));
    hadoopJars.add(storage());
    start(hadoopJars, SESSION);
  }

  /** Starts a session cluster with no Hadoop, whose state is on the file system of a plugin. */
  public void startSession(String folder, Map<String, String> pluginOptions, Path plugins)
      throws IOException {
    stateFolder = folder;
    options.putAll(pluginOptions);
    environment.put("FLINK_PLUGINS_DIR", plugins.toString());
    environment.put("AWS_EC2_METADATA_DISABLED", "true");
    start(List.of(), SESSION);
  }

  /** Starts an application cluster, as {@code standalone-job.sh} does, with the job's arguments. */
  public void startApplication(String... arguments) throws Exception {
    for (String process : processes()) {
      Path usrlib = Files.createDirectories(servers.folder(process).resolve("usrlib"));
      Files.createSymbolicLink(usrlib.resolve("footfall-job.jar"), Installation.find().jobJar());
    }
    Class<?> entryPoint = StandaloneApplicationClusterEntryPoint.class;
    List<String> main =
        new ArrayList<>(
            List.of(entryPoint.getName(), "--job-classname", FootfallJob.class.getName()));
    main.addAll(List.of(arguments));
    start(
        List.of(Path.of(entryPoint.getProtectionDomain().getCodeSource().getLocation().toURI())),
        main.toArray(String[]::new));
  }

  public List<String> processes() {
    return Stream.concat(Stream.of(leader(), standby()), taskManagers().stream()).toList();
  }

  /** The first JobManager becomes the leader, because it starts alone. */
  private void start(List<Path> moreJars, String... main) throws IOException {
    launch(leader(), restPorts.get(0), moreJars, main);
    servers.awaitLog(leader(), "Starting the slot manager");
    launch(standby(), restPorts.get(1), moreJars, main);
    for (String taskManager : taskManagers()) {
      launch(taskManager, 0, moreJars, "org.apache.flink.runtime.taskexecutor.TaskManagerRunner");
    }
    taskManagers().forEach(each -> servers.awaitLog(each, "Successful registration at resource"));
    servers.awaitLog(standby(), "Rest endpoint listening");
  }

  public String leader() {
    return name + "-jobmanager-1";
  }

  public String standby() {
    return name + "-jobmanager-2";
  }

  public List<String> taskManagers() {
    return List.of(name + "-taskmanager-1", name + "-taskmanager-2");
  }

  /** Points clients at the standby, which passes their requests to the leader. */
  public Map<String, String> clientSettings() {
    return Map.of(
        "execution.target",
        "remote",
        "rest.address",
        "127.0.0.1",
        "rest.port",
        restPorts.get(1).toString(),
        "parallelism.default",
        "3",
        "execution.checkpointing.dir",
        stateFolder + "/checkpoints",
        "execution.checkpointing.savepoint-dir",
        stateFolder + "/savepoints");
  }

  private void launch(String process, int restPort, List<Path> moreJars, String... main)
      throws IOException {
    Path folder = servers.folder(process);
    Map<String, Object> own = new HashMap<>(options);
    own.put("rest.port", restPort);
    own.put("high-availability.storageDir", stateFolder + "/ha");
    Files.write(folder.resolve("config.yaml"), YamlParserUtils.convertAndDumpYamlFromFlatMap(own));
    List<String> arguments = new ArrayList<>(jvmOptions);
    arguments.addAll(List.of(main[0], "--configDir", "" + folder));
    arguments.addAll(List.of(main).subList(1, main.length));
    List<Path> jars = new ArrayList<>(ServerProcesses.jars("flink"));
    jars.addAll(moreJars);
    ProcessBuilder command = servers.java(process, jars, arguments);
    command.environment().put("FLINK_CONF_DIR", folder.toString());
    command.environment().putAll(environment);
    servers.start(process, command);
  }
}
