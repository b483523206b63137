package dev.footfall.cli;

import dev.footfall.FootfallException;
import dev.footfall.cluster.FileSystems;
import dev.footfall.cluster.Savepoint;
import dev.footfall.feature.Definitions;
import dev.footfall.local.Service;
import dev.footfall.schema.Manifest;
import dev.footfall.schema.UpgradePlan;
import dev.footfall.startup.InheritedState;
import dev.footfall.startup.Preparation;
import dev.footfall.startup.StartOptions;
import dev.footfall.store.Store;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "plan",
    description = {
      "Show what an upgrade to a definitions file would do to each feature.",
      "This changes nothing, except that --preflight creates missing topics and tables. If the upgrade would be refused, it exits with status 1."
    },
    footer = {
      "%nExamples:",
      "  footfall plan --sql sql/features.sql --from ~/.footfall/savepoints/savepoint-3fa2c1-77b0d4e1c9aa",
      "  footfall plan --sql sql/features.sql --preflight"
    })
final class PlanCommand extends Subcommand implements Runnable {
  @Mixin DefinitionsOption sql;

  @Option(
      names = "--from",
      paramLabel = "SAVEPOINT",
      description =
          "Compare the file with this savepoint or retained checkpoint. Default: the definitions that the pipeline last ran.")
  @Nullable String from;

  @Option(
      names = "--pipeline",
      paramLabel = "NAME",
      description =
          "The pipeline whose job is to be replaced. A file that names another one is refused. Default: the file's pipeline.")
  @Nullable String pipeline;

  @Option(
      names = "--preflight",
      description =
          "Also make the checks that the new job will make against Kafka and HBase. Use this before anything other than `upgrade` replaces the job. It takes the job's --start and --accept-loss.")
  boolean preflight;

  @Option(names = "--dry-run", description = "With --preflight: create no missing topic or table.")
  boolean dryRun;

  @Mixin StartFlags start;

  @Option(
      names = "--json",
      description = "Print one JSON object for each feature and each request view.")
  boolean json;

  @Mixin ClusterOptions cluster;

  @Override
  public void run() {
    StartOptions options = start.options(List.of());
    if (!preflight && !options.equals(StartOptions.DEFAULT)) {
      throw usageError("--start and --accept-loss go with --preflight.");
    }
    if (from != null && pipeline != null) {
      throw usageError("--pipeline does not go with --from, whose savepoint names the pipeline.");
    }
    Definitions definitions = sql.compile();
    UpgradePlan plan = preflight ? preflight(definitions, options) : compare(definitions);
    if (json) {
      plan.changes().stream().map(PlanText::json).forEach(out()::println);
      plan.requestViews().stream().map(PlanText::json).forEach(out()::println);
    } else {
      PlanText.print(plan, out());
    }
  }

  private UpgradePlan compare(Definitions definitions) {
    Manifest before;
    if (from == null) {
      try (Store store = Store.open(cluster.connect(Service.HBASE))) {
        before = InheritedState.keptIn(store, lastRun(store, definitions));
      }
    } else {
      before = saved(from).manifest();
    }
    Definitions after =
        Preparation.continuing(definitions, Optional.of(before), StartOptions.DEFAULT);
    return UpgradePlan.between(before, after.manifest()).requireSafe();
  }

  private UpgradePlan preflight(Definitions definitions, StartOptions options) {
    try (Store store = Store.open(cluster.connect(Service.HBASE, Service.KAFKA))) {
      // A running job has not yet made the savepoint, so only its definitions are known.
      Savepoint state =
          from == null ? new Savepoint("", lastRun(store, definitions), 0, null) : saved(from);
      return new Preparation(store, options).preflight(definitions, state, !dryRun);
    }
  }

  private Savepoint saved(String location) {
    FileSystems.initialize(cluster.settings());
    try {
      return Savepoint.read(location);
    } catch (IOException e) {
      throw new FootfallException(
          "Cannot read the savepoint %s: %s".formatted(location, e.getMessage()), e);
    }
  }

  private Manifest lastRun(Store store, Definitions definitions) {
    String name = Objects.requireNonNullElse(pipeline, definitions.pipeline());
    return store
        .catalog()
        .manifest(name)
        .orElseThrow(
            () ->
                new FootfallException(
                    "Pipeline '%s' has never run here. Name a savepoint with --from."
                        .formatted(name)));
  }
}
