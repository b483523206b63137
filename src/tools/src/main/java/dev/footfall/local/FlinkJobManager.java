package dev.footfall.local;

import static dev.footfall.local.Ports.LOOPBACK;

import java.io.IOException;
import java.util.List;
import java.util.Map;

/**
 * Configures the JobManager of the local Flink session cluster. Its first port is for REST, and its
 * second for RPC.
 */
final class FlinkJobManager implements JavaServer {

  static int rpcPort(List<Integer> ports) {
    return ports.get(1);
  }

  @Override
  public String jars() {
    return "flink";
  }

  @Override
  public int portCount() {
    return 2;
  }

  @Override
  public List<String> configure(Jvm jvm, List<Integer> ports) throws IOException {
    FlinkConfig.write(
        jvm.folder(),
        rpcPort(ports),
        Map.ofEntries(
            Map.entry("rest.address", LOOPBACK),
            Map.entry("rest.bind-address", LOOPBACK),
            Map.entry("rest.port", ports.get(0)),
            Map.entry("rest.server.max-content-length", 512 << 20),
            Map.entry("metrics.fetcher.update-interval", "500 ms"),
            Map.entry("web.submit.enable", false)));
    return List.of(
        "-Xmx1g",
        // The JobManager parses and hashes the job jar on each submission, which is slow without
        // the optimising compiler.
        "-XX:TieredStopAtLevel=4",
        "org.apache.flink.runtime.entrypoint.StandaloneSessionClusterEntrypoint",
        "--configDir",
        jvm.folder().conf().toString());
  }

  @Override
  public String readyMessage() {
    return "Starting the slot manager";
  }

  @Override
  public Map<String, String> clientSettings(ServiceFolder folder, List<Integer> ports) {
    String home = "file://" + folder.home();
    return Map.ofEntries(
        Map.entry("execution.target", "remote"),
        Map.entry(Service.JOBMANAGER.addressKey(), LOOPBACK),
        Map.entry("rest.port", ports.get(0).toString()),
        Map.entry("parallelism.default", "2"),
        Map.entry("execution.checkpointing.dir", home + "/checkpoints"),
        Map.entry("execution.checkpointing.savepoint-dir", home + "/savepoints"));
  }
}
