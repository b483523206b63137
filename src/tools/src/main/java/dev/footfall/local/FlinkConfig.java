package dev.footfall.local;

import static dev.footfall.local.Ports.LOOPBACK;

import java.io.IOException;
import java.nio.file.Files;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.configuration.YamlParserUtils;

/** Writes the {@code config.yaml} of a local Flink process. */
final class FlinkConfig {
  private FlinkConfig() {}

  /**
   * Writes the process's own options, plus the options that the JobManager and the TaskManager
   * share.
   */
  static void write(ServiceFolder folder, int rpcPort, Map<String, Object> own) throws IOException {
    Map<String, Object> config = new TreeMap<>(own);
    config.put("jobmanager.rpc.address", LOOPBACK);
    config.put("jobmanager.rpc.port", rpcPort);
    config.put("jobmanager.bind-host", LOOPBACK);
    config.put("taskmanager.host", LOOPBACK);
    config.put("taskmanager.bind-host", LOOPBACK);
    config.put("io.tmp.dirs", folder.scratch().toString());
    config.put("pekko.ask.timeout", "60 s");
    config.put("heartbeat.interval", "2 s");
    config.put("heartbeat.timeout", "20 s");
    config.put("cluster.registration.max-timeout", "1 s");
    config.put("cluster.registration.error-delay", "500 ms");
    config.put("cluster.registration.refused-registration-delay", "500 ms");
    config.put("security.delegation.tokens.enabled", false);
    Files.write(
        folder.conf().resolve("config.yaml"),
        YamlParserUtils.convertAndDumpYamlFromFlatMap(config));
  }
}
