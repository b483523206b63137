package dev.footfall.cli;

import dev.footfall.FootfallException;
import dev.footfall.admin.ImportedColumns;
import dev.footfall.batch.load.BulkTable;
import dev.footfall.batch.load.Import;
import dev.footfall.config.Settings;
import dev.footfall.file.InputTable;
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
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(
    name = "import",
    description = "Put columns that were made elsewhere, such as base:age, into a view's rows.",
    footer = {
      "%nExamples:",
      "  footfall import --view user_profile --input people.csv",
      "  footfall import --view user_profile --input spark-output/ --prefix stat --bulk"
    })
final class ImportCommand implements Callable<Integer> {
  private static final int MOST_LISTED = 1_000;

  @Spec CommandSpec spec;

  @Mixin ViewOption viewOption;

  private String view = ViewOption.USUAL;

  @Option(
      names = "--input",
      paramLabel = "PATH",
      description = "A file or folder of CSV, JSON Lines or Parquet, with the view's key columns.")
  @Nullable Path input;

  @Option(
      names = "--prefix",
      paramLabel = "PREFIX",
      description = "For the columns whose names have none. Default: base.")
  String prefix = "base";

  @Option(
      names = "--type",
      paramLabel = "COLUMN=TYPE",
      description = "A column's SQL type, as in age=INT. Default: found from its cells.")
  Map<String, String> types = Map.of();

  @Option(names = "--bulk", description = "Load HFiles instead of putting rows.")
  boolean bulk;

  @Option(
      names = "--drop",
      paramLabel = "QUALIFIER",
      description = "Instead, give up an imported column.")
  List<String> dropped = List.of();

  @Option(
      names = "--returned",
      description =
          "Also import erased users who have had events since. Their rows must be newer than their erasure.")
  boolean returned;

  @Mixin ClusterOptions cluster;

  @Override
  public Integer call() {
    if ((input == null) == dropped.isEmpty()) {
      throw new ParameterException(spec.commandLine(), "Give either --input or --drop.");
    }
    Map<String, ValueType> stated = new HashMap<>();
    types.forEach((column, type) -> stated.put(column, FlinkTypes.parseScalar(type)));
    InputTable table = input == null ? null : InputTable.open(input);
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
            new Import(store, view, table, prefix.replaceFirst(":$", ""), stated),
            bulk ? BulkTable.newStaging(store) : null);
      }
    } catch (IOException | UncheckedIOException e) {
      throw new FootfallException(
          "Cannot write HFiles under %s (%s). Mend that setting, or leave --bulk out."
              .formatted(StoreSettings.STAGING.key(), e),
          e);
    }
    return 0;
  }

  private void load(Import job, @Nullable String staging) throws IOException {
    PrintWriter err = spec.commandLine().getErr();
    job.warnings().forEach(warning -> err.println("Warning: " + Listing.text(warning)));
    AtomicLong listed = new AtomicLong();
    Import.Outcome outcome =
        job.run(
            staging,
            returned,
            row -> {
              if (listed.incrementAndGet() <= MOST_LISTED) {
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
    spec.commandLine()
        .getErr()
        .println("Footfall no longer reads them. Their cells lapse with the table's TTL.");
  }
}
