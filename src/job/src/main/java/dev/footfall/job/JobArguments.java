package dev.footfall.job;

import dev.footfall.FootfallException;
import dev.footfall.cluster.JobConfiguration;
import dev.footfall.config.Settings;
import dev.footfall.startup.StartOptions;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.flink.configuration.Configuration;

/** The arguments that follow the jar in {@code flink run}. */
record JobArguments(Path sql, Settings settings, StartOptions options) {
  private static final String USAGE =
      " Usage: flink run footfall-job.jar --sql FILE [--config FILE] [--start WHERE] [--accept-loss] [-Dkey=value]...";

  static JobArguments parse(String... arguments) {
    Map<String, String> values = new HashMap<>();
    Map<String, String> overrides = new HashMap<>();
    boolean acceptLoss = false;
    for (Iterator<String> rest = List.of(arguments).iterator(); rest.hasNext(); ) {
      String[] parts = rest.next().split("=", 2);
      if (parts[0].startsWith("-D") && parts.length == 2) {
        overrides.put(parts[0].substring(2), parts[1]);
      } else if (parts[0].equals("--accept-loss") && parts.length == 1) {
        acceptLoss = true;
      } else if (parts[0].matches("--(sql|config|start)")
          && (parts.length == 2 || rest.hasNext())) {
        values.put(parts[0], parts.length == 2 ? parts[1] : rest.next());
      } else {
        throw new FootfallException(
            "The argument " + parts[0] + " is unknown or lacks its value." + USAGE);
      }
    }
    String sql = values.get("--sql");
    if (sql == null) {
      throw new FootfallException("Name the definitions with --sql." + USAGE);
    }
    String config = values.get("--config");
    Settings settings =
        (config == null ? Settings.DEFAULTS : ConfigFile.read(Path.of(config))).with(overrides);
    KnownSettings.check(settings);
    return new JobArguments(
        Path.of(sql), settings, new StartOptions(values.get("--start"), acceptLoss, List.of()));
  }

  /**
   * Returns the Flink options from the settings that should be added to those of {@code flink run}.
   * Two kinds are left out: options that choose the cluster or the jars, which {@code flink run}
   * has already done, and options that its own command line has set, such as {@code -p}.
   *
   * @param launcher the options that {@code flink run} has in effect
   * @param launcherFile the options in Flink's configuration file. An option whose value in {@code
   *     launcher} differs from this was set on the command line.
   */
  Configuration flinkOptions(Map<String, String> launcher, Map<String, String> launcherFile) {
    Map<String, String> options = JobConfiguration.flinkOptions(settings).toMap();
    options
        .keySet()
        .removeIf(
            key ->
                key.matches("execution\\.target|pipeline\\.jars|(rest|jobmanager)\\..*")
                    || (launcher.containsKey(key)
                        && !launcher.get(key).equals(launcherFile.get(key))));
    return Configuration.fromMap(options);
  }
}
