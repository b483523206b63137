package dev.footfall.cli;

import dev.footfall.cluster.FileSystems;
import dev.footfall.config.Settings;
import dev.footfall.file.Location;
import dev.footfall.job.ConfigFile;
import dev.footfall.job.KnownSettings;
import dev.footfall.local.LocalStack;
import dev.footfall.local.Service;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The options that say which servers a command uses, and with what settings. */
final class ClusterOptions {
  @Spec(Spec.Target.MIXEE)
  CommandSpec command;

  @Option(
      names = "--config",
      paramLabel = "FILE",
      description =
          "A settings file for your own clusters, in Flink's YAML format. Default: use the local stack.")
  @Nullable Path config;

  @Option(
      names = "-D",
      paramLabel = "KEY=VALUE",
      description = "Set one setting. Overrides the --config file. May be repeated.")
  Map<String, String> overrides = new LinkedHashMap<>();

  /** Returns the settings that the user gave, without starting any server. */
  Settings settings() {
    Settings file = config == null ? Settings.DEFAULTS : ConfigFile.read(config);
    Settings settings = file.with(overrides);
    KnownSettings.check(settings);
    return settings;
  }

  /**
   * Returns the settings with which to connect to the services. Without {@code --config}, the
   * services are those of the local stack, and any that are not running are started. A service
   * whose address is given with {@code -D} is not started. The local Redis mirrors the local HBase,
   * so it comes with that.
   */
  Settings connect(Service... needed) {
    List<Service> services = new ArrayList<>(List.of(needed));
    services.remove(Service.REDIS);
    if (services.contains(Service.HBASE) && !overrides.containsKey(Service.HBASE.addressKey())) {
      services.add(Service.REDIS);
    }
    return start(services);
  }

  /** Like {@link #connect}, for the servers that are running. It starts none. */
  Settings connectToRunning() {
    return isLocal()
        ? start(localStack().status().stream().map(LocalStack.Running::service).toList())
        : settings();
  }

  private Settings start(List<Service> services) {
    Settings given = settings();
    if (!isLocal()) {
      return given;
    }
    List<Service> local =
        services.stream().filter(service -> !overrides.containsKey(service.addressKey())).toList();
    return localStack().start(local).with(given.asMap());
  }

  /**
   * Returns whether a service is available without starting it: either the settings give its
   * address, or it is running in the local stack.
   */
  boolean has(Service service) {
    return settings().asMap().containsKey(service.addressKey())
        || (isLocal()
            && localStack().status().stream().anyMatch(running -> running.service() == service));
  }

  /** Loads Flink's file systems with the settings, if one of the locations needs them. */
  void reach(@Nullable Location... locations) {
    if (Stream.of(locations).anyMatch(location -> location != null && location.isRemote())) {
      FileSystems.initialize(settings());
    }
  }

  boolean isLocal() {
    return config == null;
  }

  LocalStack localStack() {
    return LocalCommand.stack(command);
  }
}
