package dev.footfall.cli;

import dev.footfall.FootfallException;
import dev.footfall.config.Settings;
import dev.footfall.event.Instants;
import dev.footfall.feature.Definitions;
import dev.footfall.history.Backfill;
import dev.footfall.history.FileEvents;
import dev.footfall.local.Service;
import dev.footfall.store.Store;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Instant;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
    name = "backfill",
    description = {
      "Bulk-load the events of a history that lie before a cut-over, with their index.",
      "`footfall run` then fills the features from them, and takes later events from the topic."
    },
    footer = {
      "%nExample:",
      "  footfall backfill --sql sql/features.sql --input logs/ --cut-over 2024-03-01"
    })
final class BackfillCommand implements Callable<Integer> {
  @Spec CommandSpec spec;
  @Mixin DefinitionsOption sql;

  @Option(
      names = "--input",
      required = true,
      paramLabel = "PATH",
      description = "A file or folder of CSV, JSON Lines or Parquet, in any order.")
  Path input;

  @Option(
      names = "--cut-over",
      required = true,
      paramLabel = "TIME",
      description = "The event time from which the topic has every event.")
  String cutOver;

  @Mixin ReportFile report;
  @Mixin ClusterOptions cluster;

  @Override
  public Integer call() throws Exception {
    PrintWriter err = spec.commandLine().getErr();
    report.check();
    Definitions definitions = sql.compile();
    long instant = Instants.parse(cutOver, definitions.events().zone(), "--cut-over");
    if (instant > System.currentTimeMillis()) {
      throw new FootfallException(
          "--cut-over lies in the future, so the job would drop every event until then.");
    }
    FileEvents.check(input, definitions.events()).forEach(err::println);
    Settings settings = cluster.connect(Service.HBASE);
    try (Store store = Store.open(settings)) {
      Backfill.Outcome outcome =
          BatchCluster.run(
              cluster,
              err,
              environment ->
                  new Backfill(store, definitions, settings, instant)
                      .run(environment, input, err::println));
      outcome.badRows().forEach(err::println);
      report.conclude(outcome.report(), err);
      long stored = outcome.report().accepted() - outcome.later();
      if (stored == 0) {
        throw new FootfallException(
            "No event lies before the cut-over, "
                + Instant.ofEpochMilli(instant)
                + ". Nothing was stored.");
      }
      err.printf(
          "Stored %,d events. %,d more are from the cut-over on, or of erased users.%n",
          stored, outcome.later());
      err.println(next(store, definitions));
    }
    return 0;
  }

  /** State from before the load lacks its events. */
  private static String next(Store store, Definitions definitions) {
    try {
      store.catalog().pipeline(definitions.pipeline()).ifPresent(store::requireStopped);
    } catch (FootfallException running) {
      return "If any of them are new, the running job lacks them: use `footfall stop`, and `footfall run --fresh`.";
    }
    store.catalog().forgetJob(definitions.pipeline());
    return "`footfall run` now starts from the stored events.";
  }
}
