package dev.footfall.cli;

import static java.util.stream.Collectors.joining;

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
      names = "--csv-for",
      paramLabel = "USE",
      description =
          "How to write CSV text that a spreadsheet would run as a formula, such as +49151: 'program' writes it unchanged, and 'spreadsheet' puts an apostrophe before it. Default: stop with an error at such text.")
  @Nullable String csvFor;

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

  @Mixin CsvOption csv;
  @Mixin ReportFile report;
  @Mixin ClusterOptions cluster;

  @Override
  public Integer call() throws Exception {
    cluster.reach(labels, output);
    checkOptions();
    CsvUse use = csvUse();
    PrintWriter err = err();
    Definitions definitions = sql.compile();
    TrainingView chosen = choose(definitions);
    Labels rows = new Labels(labels, csv.options(), chosen);
    rows.warnings().forEach(warning -> err.println("Warning: " + Listing.text(warning)));
    List<TableInput> inputs = inputs(chosen);
    boolean readsEvents = !chosen.query().inputs().isEmpty();
    boolean fromHBase = readsEvents && input.isEmpty();
    Settings settings = fromHBase ? cluster.connect(Service.HBASE) : cluster.settings();
    TrainingEvents events =
        fromHBase
            ? stored(chosen, settings)
            : readsEvents ? new TrainingEvents.InFiles(inputs, arrival, erasures()) : null;
    TrainingSet set = new TrainingSet(chosen, rows);
    TrainingSet.Outcome outcome =
        BatchCluster.run(
            cluster, err, environment -> set.write(environment, events, settings, output, use));
    if (fromHBase && outcome.events().read() == 0) {
      throw new FootfallException(
          "No events of the topic '"
              + chosen.tables().stream().map(EventTable::topic).collect(joining("' or '"))
              + "' are stored. Name a file with --input.");
    }
    if (readsEvents) {
      report.conclude(outcome.events(), err);
    } else {
      report.concludeWithoutRecords(outcome.events(), err);
    }
    summarize(chosen, outcome, err);
    return 0;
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
    outcome.warnings().forEach(err::println);
    outcome
        .unknown()
        .forEach(
            (name, count) -> {
              if (count == outcome.labels()) {
                err.printf(
                    "Warning: no label has %s. Are the keys and times spelled as in the events? In CSV events, 7.0 is not 7 unless the column is BIGINT.%n",
                    chosen.stored() ? "an event" : "found its key in " + Listing.text(name));
              }
            });
  }

  private List<TableInput> inputs(TrainingView chosen) throws IOException {
    List<TableInput> inputs = TableInputs.check(input, chosen.definitions(), cluster, err());
    if (!inputs.isEmpty()) {
      TableInputs.requireAll(chosen.query().name(), chosen.allTables(), inputs);
    }
    for (TableInput each : inputs) {
      requireOtherThanOutput(each.path());
    }
    return inputs;
  }

  private void requireOtherThanOutput(Location source) throws IOException {
    if (source.isSameFile(output)) {
      throw new FootfallException("--output would overwrite " + source + ". Choose another name.");
    }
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

  private CsvUse csvUse() {
    if (csvFor == null) {
      return CsvUse.UNSTATED;
    }
    return switch (csvFor) {
      case "program" -> CsvUse.PROGRAM;
      case "spreadsheet" -> CsvUse.SPREADSHEET;
      default -> throw usageError("--csv-for is either program or spreadsheet.");
    };
  }

  private void checkOptions() throws IOException {
    if ((arrival != null) != (asKnown && !input.isEmpty())) {
      throw usageError(
          "Files do not say when events arrived, so with --input, --as-known and --arrival COLUMN go together.");
    }
    OutputTable.check(output);
    requireOtherThanOutput(labels);
    report.check();
  }
}
