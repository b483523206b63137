package dev.footfall.cli;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.footfall.FootfallException;
import dev.footfall.batch.TableInput;
import dev.footfall.batch.training.Labels;
import dev.footfall.batch.training.TrainingEvents;
import dev.footfall.batch.training.TrainingSet;
import dev.footfall.batch.training.TrainingView;
import dev.footfall.config.Settings;
import dev.footfall.feature.Definitions;
import dev.footfall.feature.RequestView;
import dev.footfall.feature.View;
import dev.footfall.file.CsvUse;
import dev.footfall.file.Location;
import dev.footfall.file.OutputTable;
import dev.footfall.local.Service;
import dev.footfall.schema.EventTable;
import dev.footfall.store.Store;
import dev.footfall.store.meta.Erasures;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "training-set",
    description = {
      "Add point-in-time features to a table of labels.",
      "Each row gets the values that its key had just before the time in its as_of column.",
      "For a request view, each row is a request, and gets the answer that it would have had then."
    },
    footer = {
      "%nExample:",
      "  footfall training-set --sql sql/features.sql --labels labels.csv --output train.parquet"
    })
final class TrainingSetCommand extends Subcommand implements Callable<Integer> {
  @Mixin DefinitionsOption sql;
  @Mixin ViewOption view;

  @Option(
      names = "--labels",
      required = true,
      paramLabel = "FILE",
      description =
          "A CSV, JSON Lines, Parquet or Avro file with the view's key columns or request columns, an as_of column, and any other columns.")
  Location labels;

  @Option(
      names = "--output",
      required = true,
      paramLabel = "FILE",
      description = "The file to write. Its name must end in .parquet, .csv or .jsonl.")
  Location output;

  @Option(
      names = "--input",
      paramLabel = TableInputs.LABEL,
      description =
          "A file or folder of events. Default: the events stored in HBase." + TableInputs.SEVERAL)
  List<String> input = List.of();

  @Option(
      names = "--as-known",
      description =
          "Count an event only if it had also arrived before as_of, and not merely happened.")
  boolean asKnown;

  @Option(
      names = "--arrival",
      paramLabel = "COLUMN",
      description = "With --as-known and --input: the column that holds each event's arrival time.")
  @Nullable String arrival;

  @Option(
      names = "--allow-incomplete",
      description = "Continue even if the stored events do not cover the windows of some labels.")
  boolean allowIncomplete;

  @Option(
      names = "--allow-empty",
      description =
          "Succeed even if --input has no records, or the labels are Parquet with no rows.")
  boolean allowEmpty;

  @Mixin CsvUseOption csvFor;
  @Mixin CsvOption csv;
  @Mixin Messages.JsonOption json;
  @Mixin ReportFile report;
  @Mixin ClusterOptions cluster;

  @Override
  public Integer call() throws Exception {
    cluster.reach(labels, output);
    checkOptions();
    CsvUse use = csvFor.use();
    PrintWriter err = err();
    Definitions definitions = sql.compile();
    TrainingView chosen = choose(definitions);
    Labels rows = new Labels(labels, csv.options(), chosen, allowEmpty);
    rows.warnings().forEach(warning -> messages().warn("Warning: " + Listing.text(warning)));
    List<TableInput> inputs = inputs(chosen);
    boolean readsEvents = !chosen.query().inputs().isEmpty();
    boolean fromHBase = readsEvents && input.isEmpty();
    Settings settings = fromHBase ? cluster.connect(Service.HBASE) : cluster.settings();
    TrainingEvents events =
        fromHBase
            ? stored(chosen, settings)
            : readsEvents ? new TrainingEvents.InFiles(inputs, arrival, erasures()) : null;
    TrainingSet.Outcome outcome =
        write(new TrainingSet(chosen, rows, allowEmpty && !fromHBase), events, settings, use);
    messages().report(outcome.events());
    if (fromHBase && outcome.events().read() == 0) {
      throw new FootfallException(
          "No events of the topic '"
              + chosen.tables().stream().map(EventTable::topic).collect(joining("' or '"))
              + "' are stored. Name a file with --input.");
    }
    if (readsEvents) {
      report.conclude(outcome.events(), allowEmpty, err);
    } else {
      report.concludeWithoutRecords(outcome.events(), err);
    }
    summarize(chosen, outcome, err);
    return 0;
  }

  private TrainingSet.Outcome write(
      TrainingSet set, @Nullable TrainingEvents events, Settings settings, CsvUse use)
      throws Exception {
    try (JobProgress progress = new JobProgress(messages());
        OnExit unused = new OnExit(progress::cancel, err())) {
      return BatchCluster.run(
          cluster,
          err(),
          environment -> {
            environment.registerJobListener(progress);
            return set.write(environment, events, settings, output, use);
          });
    }
  }

  /** A request view is the default only if the file has no stored view. */
  private TrainingView choose(Definitions definitions) {
    List<String> stored = definitions.views().stream().map(View::name).toList();
    List<String> all =
        Stream.concat(stored.stream(), definitions.requestViews().stream().map(RequestView::name))
            .toList();
    String name =
        Optional.ofNullable(view.name)
            .or(() -> ViewOption.defaultOf(stored.isEmpty() ? all : stored))
            .orElseThrow(() -> ViewOption.noDefault(all));
    if (!all.contains(name)) {
      throw new FootfallException(
          "There is no view '" + name + "'. The file has: " + String.join(", ", all));
    }
    return definitions
        .requestView(name)
        .map(request -> TrainingView.of(definitions, request))
        .orElseGet(() -> TrainingView.of(definitions, definitions.view(name)));
  }

  private void summarize(TrainingView chosen, TrainingSet.Outcome outcome, PrintWriter err) {
    err.printf("Wrote %,d rows to %s.", outcome.labels(), output);
    for (RequestView.Input each : chosen.query().inputs()) {
      Long count = outcome.unknown().get(each.name());
      if (chosen.stored()) {
        err.printf(" %,d of them had no earlier event of their key.", count);
      } else {
        err.printf(
            "%n  %,d had %s in %s",
            count,
            each.keyed() ? "no row" : "no earlier event of their key",
            Listing.text(each.name()));
      }
    }
    err.println();
    outcome.warnings().forEach(messages()::warn);
    outcome
        .unknown()
        .forEach(
            (name, count) -> {
              if (count > 0 && count == outcome.labels()) {
                messages()
                    .warn(
                        "Warning: no label has %s. Are the keys and times spelled as in the events? In CSV events, 7.0 is not 7 unless the column is BIGINT."
                            .formatted(
                                chosen.stored()
                                    ? "an event"
                                    : "found its key in " + Listing.text(name)));
              }
            });
    ObjectNode written = Messages.object().put("view", chosen.query().name());
    outcome.unknown().forEach(written.putObject("not_found")::put);
    messages().send("written", written);
  }

  private List<TableInput> inputs(TrainingView chosen) throws IOException {
    List<TableInput> inputs = TableInputs.check(input, chosen.definitions(), cluster, messages());
    if (!inputs.isEmpty()) {
      TableInputs.requireAll(chosen.query().name(), chosen.allTables(), inputs);
    }
    for (TableInput each : inputs) {
      TableInputs.requireOtherThanOutput(each.path(), output);
    }
    return inputs;
  }

  private TrainingEvents stored(TrainingView chosen, Settings settings) {
    try (Store store = Store.open(settings)) {
      return TrainingEvents.Stored.of(store, chosen, asKnown, allowIncomplete);
    }
  }

  /**
   * Returns the erasures to apply to event files. Reading files needs no servers, so erasures apply
   * only if the settings name HBase or the local HBase is already running.
   */
  private Erasures erasures() {
    if (!cluster.has(Service.HBASE)) {
      return Erasures.NONE;
    }
    try (Store store = Store.open(cluster.connect(Service.HBASE))) {
      return store.catalog().installed() ? store.erasures().read() : Erasures.NONE;
    }
  }

  private void checkOptions() throws IOException {
    if ((arrival != null) != (asKnown && !input.isEmpty())) {
      throw usageError(
          "Files do not say when events arrived, so with --input, --as-known and --arrival COLUMN go together.");
    }
    OutputTable.check(output);
    TableInputs.requireOtherThanOutput(labels, output);
    report.check();
  }
}
