package dev.footfall.cli;

import dev.footfall.config.Settings;
import dev.footfall.job.ConfigFile;
import dev.footfall.job.KnownSettings;
import dev.footfall.local.LocalStack;
import dev.footfall.local.Service;
import java.nio.file.Path;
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
      description = "Settings for real clusters, in Flink's YAML form. Default: the local stack.")
  @Nullable Path config;

  @Option(names = "-D", paramLabel = "KEY=VALUE", description = "One setting; overrides the file.")
  Map<String, String> overrides = new LinkedHashMap<>();

  /** The settings that the user gave. Starts nothing. */
  Settings settings() {
    Settings file = config == null ? Settings.DEFAULTS : ConfigFile.read(config);
    Settings settings = file.with(overrides);
    KnownSettings.check(settings);
    return settings;
  }

  /**
   * The settings that reach the services. Without {@code --config} those are the local stack's,
   * started if need be, except for any whose address is given with {@code -D}.
   */
  Settings connect(Service... needed) {
    Settings given = settings();
    if (!isLocal()) {
      return given;
    }
    List<Service> local =
        Stream.of(needed).filter(service -> !overrides.containsKey(service.addressKey())).toList();
    return localStack().start(local).with(given.asMap());
  }

  /** Whether the settings name the service, or the local one is running. */
  boolean has(Service service) {
    return settings().asMap().containsKey(service.addressKey())
        || (isLocal()
            && localStack().status().stream().anyMatch(running -> running.service() == service));
  }

  boolean isLocal() {
    return config == null;
  }

  LocalStack localStack() {
    return LocalCommand.stack(command);
  }
}
