package dev.footfall.cli;

import dev.footfall.FootfallException;
import dev.footfall.admin.ImportedColumns;
import dev.footfall.batch.load.Import;
import dev.footfall.batch.load.Staging;
import dev.footfall.config.Settings;
import dev.footfall.file.InputTable;
import dev.footfall.file.Location;
import dev.footfall.local.Service;
import dev.footfall.schema.Column;
import dev.footfall.sql.FlinkTypes;
import dev.footfall.store.Store;
import dev.footfall.store.hbase.StoreSettings;
import dev.footfall.time.Durations;
import dev.footfall.value.ValueType;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "import",
    description = "Add columns that were computed elsewhere, such as base:age, to a view's rows.",
    footer = {
      "%nExamples:",
      "  footfall import --view user_profile --input people.csv",
      "  footfall import --view user_profile --input spark-output/ --prefix stat --bulk"
    })
final class ImportCommand extends Subcommand implements Callable<Integer> {
  private static final int MAX_LISTED_ROWS = 1_000;

  @Mixin ViewOption viewOption;

  private String view = ViewOption.DEFAULT_VIEW;

  @Option(
      names = "--input",
      paramLabel = "PATH",
      description =
          "A CSV, JSON Lines, Parquet or Avro file, or a folder of them. It must include the view's key columns.")
  @Nullable Location input;

  @Option(
      names = "--prefix",
      paramLabel = "PREFIX",
      description = "The qualifier prefix for columns whose names have none. Default: base.")
  String prefix = "base";

  @Option(
      names = "--type",
      paramLabel = "COLUMN=TYPE",
      description =
          "A column's SQL type, such as age=INT. Default: inferred from the column's values.")
  Map<String, String> types = Map.of();

  @Option(names = "--bulk", description = "Bulk-load HFiles instead of writing rows with puts.")
  boolean bulk;

  @Option(
      names = "--drop",
      paramLabel = "QUALIFIER",
      description = "Stop reading an imported column, instead of importing. May be repeated.")
  List<String> dropped = List.of();

  @Option(
      names = "--returned",
      description =
          "Also import the rows of erased users who have had new events since their erasure. Use this only if those rows hold data from after the erasure.")
  boolean returned;

  @Mixin CsvOption csv;
  @Mixin ClusterOptions cluster;

  @Override
  public Integer call() {
    if ((input == null) == dropped.isEmpty()) {
      throw usageError("Give either --input or --drop.");
    }
    Map<String, ValueType> declaredTypes = new HashMap<>();
    types.forEach((column, type) -> declaredTypes.put(column, FlinkTypes.parseScalar(type)));
    cluster.reach(input);
    InputTable table = input == null ? null : InputTable.open(input, csv.options());
    Settings settings = cluster.connect(Service.HBASE);
    try (Store store = Store.open(settings)) {
      if (store.catalog().installed() && !store.catalog().views().isEmpty()) {
        view = viewOption.choose(store).name();
      } else if (viewOption.name != null) {
        view = viewOption.name;
      }
      if (table == null) {
        drop(new ImportedColumns(store, view));
      } else {
        load(
            new Import(store, view, table, prefix.replaceFirst(":$", ""), declaredTypes),
            bulk ? Staging.create(store) : null);
      }
    } catch (IOException | UncheckedIOException e) {
      throw new FootfallException(
          "Cannot write HFiles under %s (%s). Fix that setting, or leave --bulk out."
              .formatted(StoreSettings.STAGING.key(), e),
          e);
    }
    return 0;
  }

  private void load(Import job, @Nullable Staging staging) throws IOException {
    PrintWriter err = err();
    job.warnings().forEach(warning -> err.println("Warning: " + Listing.text(warning)));
    AtomicLong listed = new AtomicLong();
    Import.Outcome outcome =
        job.run(
            staging,
            returned,
            row -> {
              if (listed.incrementAndGet() <= MAX_LISTED_ROWS) {
                err.println(row);
              }
            });

    job.columns()
        .forEach(column -> err.println("  " + Listing.text(column.name()) + "  " + column.type()));
    err.printf(
        "Imported %,d rows into %s, and left out %,d bad ones. A running job renews these cells with each row that it keeps. In other rows they expire in %s, with the table's TTL.%n",
        outcome.rows(), view, outcome.bad(), Durations.format(outcome.lifetime().toMillis()));
    if (outcome.ofErased() > 0) {
      err.printf(
          "Left out %,d rows of erased users. Remove them at the source. If the view is keyed by user_id, and some have come back and their rows are new, add --returned.%n",
          outcome.ofErased());
    }
  }

  private void drop(ImportedColumns columns) {
    List<String> current = columns.current().stream().map(Column::name).toList();
    if (!current.containsAll(dropped)) {
      throw new FootfallException("--drop must name imported columns of " + view + ": " + current);
    }
    columns.change(List.of(), dropped);
    err().println("Footfall no longer reads them. Their cells expire with the table's TTL.");
  }
}
