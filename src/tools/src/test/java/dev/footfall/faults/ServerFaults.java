package dev.footfall.faults;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.local.LocalCluster;
import dev.footfall.local.Service;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Kills, freezes and restores the servers of the tests' own stack, and starts spare servers beside
 * them.
 */
public final class ServerFaults {
  private static final Set<Long> FROZEN = new HashSet<>();

  private ServerFaults() {}

  /** Kills the service as {@code kill -9} does, and waits for it to end. */
  public static void kill(Service service) {
    long pid = pid(service);
    ProcessHandle.of(pid).orElseThrow().destroyForcibly();
    FROZEN.remove(pid);
    FaultHarness.waitFor("the end of " + service)
        .until(() -> LocalCluster.stack().status().stream().noneMatch(it -> it.pid() == pid));
  }

  public static void freeze(Service service) throws Exception {
    freeze(pid(service));
  }

  /** Freezes a process that the test has started. */
  public static void freeze(long pid) throws Exception {
    FROZEN.add(pid);
    signal("STOP", pid);
  }

  public static void thaw() throws Exception {
    for (long pid : FROZEN) {
      signal("CONT", pid);
    }
    FROZEN.clear();
  }

  /** Resumes the frozen servers and restarts the killed ones. */
  public static void restore() throws Exception {
    thaw();
    LocalCluster.stack().start(List.of(Service.values()));
  }

  static Process spareTaskManager(Path folder) throws IOException {
    Path conf = home().resolve("taskmanager/conf");
    return spare(
        conf,
        folder,
        "-Xmx1g",
        "-XX:TieredStopAtLevel=1",
        "org.apache.flink.runtime.taskexecutor.TaskManagerRunner",
        "--configDir",
        conf.toString(),
        "-D",
        "taskmanager.rpc.port=0");
  }

  static Process spareRegionServer(Path folder) throws IOException {
    return spare(
        home().resolve("hbase/conf"),
        folder,
        "-Xmx1g",
        "-XX:TieredStopAtLevel=1",
        "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED",
        "org.apache.hadoop.hbase.regionserver.HRegionServer",
        "-Dhbase.cluster.distributed=true",
        "start");
  }

  static Path log(Service service) {
    return home().resolve("logs/" + service.label() + ".log");
  }

  private static Process spare(Path conf, Path folder, String... arguments) throws IOException {
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "@" + conf.resolve("jvm.options"),
                "-Dlog.file=" + home().resolve("logs/spare.log")));
    command.addAll(List.of(arguments));
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(home().resolve("logs/spare.out").toFile());
    builder.environment().put("FLINK_CONF_DIR", conf.toString());
    return builder.start();
  }

  private static Path home() {
    return LocalCluster.stack().home();
  }

  private static long pid(Service service) {
    return LocalCluster.stack().status().stream()
        .filter(it -> it.service() == service)
        .findFirst()
        .orElseThrow()
        .pid();
  }

  private static void signal(String name, long pid) throws Exception {
    assertThat(new ProcessBuilder("sh", "-c", "kill -" + name + " " + pid).start().waitFor())
        .isZero();
  }
}
