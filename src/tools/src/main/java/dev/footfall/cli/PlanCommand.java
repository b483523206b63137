package dev.footfall.cli;

import dev.footfall.FootfallException;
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
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "plan",
    description =
        "Show what an upgrade to a definitions file would do to each feature, without changing anything.",
    footer = {
      "%nExample:",
      "  footfall plan --sql sql/features.sql --from ~/.footfall/savepoints/savepoint-3fa2c1-77b0d4e1c9aa"
    })
final class PlanCommand extends Subcommand implements Runnable {
  @Mixin DefinitionsOption sql;

  @Option(
      names = "--from",
      paramLabel = "SAVEPOINT",
      description =
          "Compare the file with this savepoint or retained checkpoint. Default: the definitions that the pipeline last ran.")
  @Nullable String from;

  @Option(names = "--json", description = "Print one JSON object for each feature.")
  boolean json;

  @Mixin ClusterOptions cluster;

  @Override
  public void run() {
    Definitions definitions = sql.compile();
    Manifest before = from == null ? lastRun(definitions.pipeline()) : saved(from);
    UpgradePlan plan =
        UpgradePlan.between(
                before,
                Preparation.continuing(definitions, Optional.of(before), StartOptions.DEFAULT)
                    .manifest())
            .requireSafe();
    if (json) {
      plan.changes().stream().map(PlanText::json).forEach(out()::println);
    } else {
      PlanText.print(plan, out());
    }
  }

  private Manifest saved(String location) {
    Savepoint.useFileSystems(cluster.settings());
    try {
      return Savepoint.read(location).manifest();
    } catch (IOException e) {
      throw new FootfallException(
          "Cannot read the savepoint %s: %s".formatted(location, e.getMessage()), e);
    }
  }

  private Manifest lastRun(String pipeline) {
    try (Store store = Store.open(cluster.connect(Service.HBASE))) {
      return store
          .catalog()
          .manifest(pipeline)
          .map(last -> InheritedState.keptIn(store, last))
          .orElseThrow(
              () ->
                  new FootfallException(
                      "Pipeline '"
                          + pipeline
                          + "' has never run here. Name a savepoint with --from."));
    }
  }
}
