package dev.footfall.local;

import java.io.IOException;
import java.util.List;
import java.util.Map;

/**
 * Configures the local Flink TaskManager. The JobManager must be launched first, because the
 * TaskManager needs its RPC port.
 */
final class FlinkTaskManager implements JavaServer {
  private static final int SLOTS = 8;

  @Override
  public String jars() {
    return "flink";
  }

  @Override
  public int portCount() {
    return 1;
  }

  @Override
  public List<String> configure(Jvm jvm, List<Integer> ports) throws IOException {
    ServiceFolder jobManager = new ServiceFolder(jvm.folder().home(), Service.JOBMANAGER);
    int jobManagerPort =
        FlinkJobManager.rpcPort(ProcessRecord.read(jobManager).orElseThrow().ports());
    FlinkConfig.write(jvm.folder(), jobManagerPort, settings(ports.get(0)));
    return List.of(
        "-Xmx2g",
        "-Xms512m",
        "-XX:MaxDirectMemorySize=1g",
        "org.apache.flink.runtime.taskexecutor.TaskManagerRunner",
        "--configDir",
        jvm.folder().conf().toString());
  }

  @Override
  public String readyMessage() {
    return "Successful registration at resource manager";
  }

  @Override
  public Map<String, String> clientSettings(ServiceFolder folder, List<Integer> ports) {
    return Map.of();
  }

  /**
   * Returns the TaskManager's own options. Flink's start scripts would derive the memory sizes, but
   * they are not used here, so every size must be given.
   */
  private static Map<String, Object> settings(int port) {
    return Map.ofEntries(
        Map.entry("taskmanager.rpc.port", Integer.toString(port)),
        Map.entry("taskmanager.numberOfTaskSlots", SLOTS),
        Map.entry("taskmanager.cpu.cores", (double) SLOTS),
        Map.entry("taskmanager.memory.framework.heap.size", "128m"),
        Map.entry("taskmanager.memory.framework.off-heap.size", "128m"),
        Map.entry("taskmanager.memory.task.heap.size", "1920m"),
        Map.entry("taskmanager.memory.task.off-heap.size", "768m"),
        Map.entry("taskmanager.memory.network.min", "128m"),
        Map.entry("taskmanager.memory.network.max", "128m"),
        Map.entry("taskmanager.memory.managed.size", "3g"),
        Map.entry("taskmanager.memory.jvm-metaspace.size", "1g"),
        Map.entry("taskmanager.memory.jvm-overhead.min", "256m"),
        Map.entry("taskmanager.memory.jvm-overhead.max", "256m"));
  }

  /**
   * The JobManager keeps dialling a dead TaskManager's port, which can keep a new one there from
   * registering. No client needs the port.
   */
  @Override
  public boolean keepsPorts() {
    return false;
  }
}
