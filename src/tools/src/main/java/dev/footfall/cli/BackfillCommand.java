package dev.footfall.cli;

import dev.footfall.FootfallException;
import dev.footfall.batch.TableInput;
import dev.footfall.batch.load.Backfill;
import dev.footfall.batch.load.VersionLoad;
import dev.footfall.event.text.Instants;
import dev.footfall.feature.Definitions;
import dev.footfall.lifecycle.UserErasure;
import dev.footfall.local.Service;
import dev.footfall.pipeline.runtime.RunReport;
import dev.footfall.schema.EventTable;
import dev.footfall.store.Store;
import java.io.PrintWriter;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "backfill",
    description = {
      "Bulk-load past events from files into the event table and its index, or a keyed table's dump or change log.",
      "Only events before the cut-over time are loaded, and events that are already stored are skipped. The next `footfall run` or `footfall upgrade` adds the loaded events to the features."
    },
    footer = {
      "%nExample:",
      "  footfall backfill --sql sql/features.sql --input logs/ --cut-over 2024-03-01"
    })
final class BackfillCommand extends Subcommand implements Callable<Integer> {
  @Mixin DefinitionsOption sql;

  @Option(
      names = "--input",
      required = true,
      paramLabel = TableInputs.LABEL,
      description =
          "A CSV, JSON Lines, Parquet or Avro file, or a folder of them. The events may be in any order."
              + TableInputs.SEVERAL)
  List<String> input = List.of();

  @Option(
      names = "--cut-over",
      paramLabel = "TIME",
      description =
          "The event time from which the Kafka topic has every event. Keyed tables need none.")
  @Nullable String cutOver;

  @Option(
      names = "--source",
      paramLabel = "NAME",
      description =
          "A name for the system that the files come from. Identical events count once within a source, but separately in different sources. Default: default.")
  @Nullable String source;

  @Mixin ReportFile report;
  @Mixin ClusterOptions cluster;

  @Override
  public Integer call() throws Exception {
    report.check();
    Definitions definitions = sql.compile();
    long instant = cutOver == null ? 0 : Instants.parse(cutOver, definitions.zone(), "--cut-over");
    if (instant > System.currentTimeMillis()) {
      throw new FootfallException(
          "--cut-over lies in the future. Give a time up to which the files have every event.");
    }
    List<TableInput> inputs = TableInputs.check(input, definitions, cluster, messages());
    if (cutOver == null && !inputs.stream().allMatch(each -> each.table().keyed())) {
      throw usageError(
          "Events need --cut-over: the event time from which the Kafka topic has every event.");
    }
    Map<EventTable, Backfill.Outcome> outcomes = new LinkedHashMap<>();
    try (Store store = Store.open(cluster.connect(Service.HBASE))) {
      for (TableInput each : inputs) {
        outcomes.put(each.table(), load(store, definitions, each, instant));
      }
    }
    report.conclude(counts(outcomes.values()), err());
    List<Backfill.Outcome> ofEvents = new ArrayList<>();
    outcomes.forEach(
        (table, outcome) -> {
          if (table.keyed()) {
            printVersions(table, outcome, err());
          } else {
            ofEvents.add(outcome);
          }
        });
    if (!ofEvents.isEmpty()) {
      printOutcome(counts(ofEvents), ofEvents, instant, err());
    }
    return 0;
  }

  private Backfill.Outcome load(
      Store store, Definitions definitions, TableInput files, long instant) throws Exception {
    EventTable table = files.table();
    if (cluster.has(Service.KAFKA)) {
      UserErasure.importFromTopic(store, table, cluster.connect(Service.KAFKA), err()::println);
    }
    Backfill.Outcome outcome =
        BatchCluster.run(
            cluster,
            err(),
            environment ->
                table.keyed()
                    ? new VersionLoad(store, definitions, table).run(environment, files.path())
                    : new Backfill(store, definitions, table, instant, source)
                        .run(environment, files.path(), err()::println));
    outcome.badRows().forEach(err()::println);
    return outcome;
  }

  private static RunReport counts(Collection<Backfill.Outcome> outcomes) {
    return RunReport.ofAll(outcomes.stream().map(Backfill.Outcome::counts).toList());
  }

  private static void printVersions(EventTable table, Backfill.Outcome outcome, PrintWriter err) {
    long stored = counts(List.of(outcome)).accepted() - outcome.later();
    err.printf(
        "Stored %,d versions of %s. %,d more are of erased users.%n",
        stored, table.name(), outcome.later());
    if (stored > 0) {
      err.println(
          "Each pipeline of the topic uses them from its next `footfall run` or `footfall upgrade`.");
    }
  }

  private static void printOutcome(
      RunReport counts, List<Backfill.Outcome> outcomes, long cutOver, PrintWriter err) {
    long later = outcomes.stream().mapToLong(Backfill.Outcome::later).sum();
    long alreadyStored = outcomes.stream().mapToLong(Backfill.Outcome::alreadyStored).sum();
    long before = counts.accepted() - later;
    if (before == 0) {
      throw new FootfallException(
          "No event lies before the cut-over, "
              + Instant.ofEpochMilli(cutOver)
              + ". Nothing was stored.");
    }
    err.printf(
        "Stored %,d events. %,d more are from the cut-over on, or of erased users.%n",
        before - alreadyStored, later);
    if (alreadyStored > 0) {
      err.printf(
          "%,d more were stored already. Identical events count again only if they are loaded under another --source NAME.%n",
          alreadyStored);
    }
    if (before > alreadyStored) {
      err.println(
          "Each pipeline of the topic adds them to its features at its next `footfall run` or `footfall upgrade`.");
    }
  }
}
