package dev.footfall.cli;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.footfall.batch.TableInput;
import dev.footfall.config.Settings;
import dev.footfall.feature.Definitions;
import dev.footfall.feature.View;
import dev.footfall.file.Location;
import dev.footfall.file.OutputTable;
import dev.footfall.job.ComputeJob;
import dev.footfall.pipeline.runtime.RunReport;
import dev.footfall.schema.Column;
import dev.footfall.schema.Profile;
import dev.footfall.schema.ViewSchema;
import dev.footfall.store.profile.ProfileJson;
import dev.footfall.value.ValueText;
import dev.footfall.value.ValueType;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.PrintWriter;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "compute",
    description =
        "Compute a view from a file or folder of events and print its rows, without Kafka or HBase.",
    footer = {
      "%nExample:",
      "  footfall compute --sql sql/features.sql --input events.jsonl --as-of 2024-03-10"
    })
final class ComputeCommand extends Subcommand implements Callable<Integer> {
  @Mixin DefinitionsOption sql;

  @Option(
      names = "--input",
      required = true,
      paramLabel = TableInputs.LABEL,
      description = "A file or folder of events." + TableInputs.SEVERAL)
  List<String> input = List.of();

  @Mixin ViewOption view;

  @Option(
      names = "--output",
      paramLabel = "FILE",
      description =
          "Write the rows to this file instead. Its name must end in .parquet, .csv or .jsonl.")
  @Nullable Location output;

  @Option(names = "--allow-empty", description = "Succeed even if the input has no records.")
  boolean allowEmpty;

  @Mixin CsvUseOption csvFor;
  @Mixin Messages.JsonOption json;
  @Mixin ReportOptions report;
  @Mixin ClusterOptions cluster;

  @Override
  public Integer call() throws Exception {
    if (json.given && output == null) {
      throw usageError("--json needs --output, because it prints messages in place of the rows.");
    }
    Settings settings = cluster.settings();
    report.check();
    Definitions definitions = sql.compile();
    View chosen = view.choose(definitions);
    Long asOf = report.asOf(definitions);
    List<TableInput> inputs = TableInputs.check(input, definitions, cluster, messages());
    TableInputs.requireAll(chosen.name(), definitions.allTablesOf(chosen), inputs);

    ViewSchema schema = chosen.schema();
    try (OutputTable table = open(schema, inputs)) {
      ComputeJob job = ComputeJob.start(definitions, chosen, inputs, asOf, settings);
      write(job, schema, table);
      job.warnings().forEach(warning -> messages().warn("Warning: " + warning));
      RunReport counts =
          RunReport.of(job.client().getJobExecutionResult().get().getAllAccumulatorResults());
      messages().report(counts);
      report.conclude(counts, allowEmpty, err());
      if (table != null) {
        table.commit();
      }
    }
    ObjectNode written = Messages.object().put("view", schema.name());
    schema.keys().stream().map(Column::name).forEach(written.putArray("keys")::add);
    messages().send("written", written);
    return 0;
  }

  private @Nullable OutputTable open(ViewSchema schema, List<TableInput> inputs)
      throws IOException {
    if (output == null) {
      return null;
    }
    cluster.reach(output);
    for (TableInput each : inputs) {
      TableInputs.requireOtherThanOutput(each.path(), output);
    }
    List<Column> columns = new ArrayList<>(schema.keys());
    columns.addAll(schema.features());
    columns.add(new Column(ViewSchema.AS_OF, ValueType.INSTANT));
    return new OutputTable(output, columns, csvFor.use());
  }

  private void write(ComputeJob job, ViewSchema schema, @Nullable OutputTable table) {
    try (JobProgress progress = new JobProgress(messages())) {
      progress.watch(job.client());
      if (table == null) {
        PrintWriter out = new PrintWriter(new BufferedWriter(out()));
        ProfileJson json = new ProfileJson(schema);
        job.profiles().forEachRemaining(row -> out.println(json.line(row, Map.of(), Map.of())));
        out.flush();
      } else {
        job.profiles().forEachRemaining(profile -> table.write(row(schema, profile)));
      }
    }
  }

  private static @Nullable Object[] row(ViewSchema schema, Profile profile) {
    List<@Nullable Object> cells = new ArrayList<>();
    for (int i = 0; i < schema.keys().size(); i++) {
      cells.add(ValueText.parse(schema.keys().get(i).type(), profile.key().get(i)));
    }
    cells.addAll(Arrays.asList(profile.values()));
    cells.add(Instant.ofEpochMilli(profile.asOf()));
    return cells.toArray();
  }
}
