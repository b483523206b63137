package dev.footfall.cli;

import dev.footfall.cluster.ClusterJob;
import dev.footfall.cluster.FlinkCluster;
import dev.footfall.config.Settings;
import dev.footfall.feature.Definitions;
import dev.footfall.lifecycle.Deployment;
import dev.footfall.lifecycle.Upgrade;
import dev.footfall.local.Installation;
import dev.footfall.local.Service;
import dev.footfall.startup.StartOptions;
import dev.footfall.store.Store;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "upgrade",
    description = {
      "Move a pipeline to new definitions, and keep its state.",
      "This stops the job with a savepoint, starts a new job from it, and fills new features from the stored events. If the new job fails to start, the old definitions are restarted. It is safe to run again after an interruption."
    },
    footer = {"%nExample:", "  footfall upgrade --sql sql/features.sql --parallelism 4"})
final class UpgradeCommand extends Subcommand implements Callable<Integer> {
  @Mixin DefinitionsOption sql;
  @Mixin ParallelismOption parallelism;
  @Mixin SavepointOptions savepoint;

  @Option(names = "--wait", description = "Wait until every row has the new features.")
  boolean untilFilled;

  @Option(
      names = "--rebuild",
      paramLabel = "VIEW",
      description =
          "Drop this view's state, and rebuild it from the stored events. May be repeated.")
  List<String> rebuilt = new ArrayList<>();

  @Mixin StartFlags start;
  @Mixin ClusterOptions cluster;

  @Override
  public Integer call() throws Exception {
    StartOptions options = start.options(rebuilt);
    Definitions definitions = sql.compile();
    sql.warnOfRegistries(definitions);
    Settings settings = cluster.connect(Service.values());
    PrintWriter err = err();
    try (FlinkCluster flink = new FlinkCluster(settings);
        Store store = Store.open(settings)) {
      Upgrade upgrade =
          new Upgrade(
              new Deployment(flink, store, settings, definitions.pipeline(), err::println),
              options,
              Installation.find().jobJar());
      ClusterJob job =
          upgrade.run(
              definitions,
              parallelism.value,
              savepoint.stopping(false),
              plan -> PlanText.print(plan, out()));
      err.printf(
          "Pipeline '%s' is upgraded, and runs as job %s at %s%n",
          definitions.pipeline(), job.id(), flink.url());
      if (upgrade.isFilling(definitions)) {
        err.println("Rows are getting the new features; `footfall status` says when all have.");
      }
      while (untilFilled && upgrade.isFilling(definitions)) {
        job.awaitCheckpoint();
      }
    }
    return 0;
  }
}
