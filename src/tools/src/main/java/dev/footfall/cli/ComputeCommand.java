package dev.footfall.cli;

import dev.footfall.batch.TableInput;
import dev.footfall.config.Settings;
import dev.footfall.feature.Definitions;
import dev.footfall.feature.View;
import dev.footfall.job.ComputeJob;
import dev.footfall.pipeline.runtime.RunReport;
import java.io.BufferedWriter;
import java.io.PrintWriter;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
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
  private static final long PROGRESS_SECONDS = 5;

  @Mixin DefinitionsOption sql;

  @Option(
      names = "--input",
      required = true,
      paramLabel = TableInputs.LABEL,
      description = "A file or folder of events." + TableInputs.SEVERAL)
  List<String> input = List.of();

  @Mixin ViewOption view;

  @Mixin ReportOptions report;
  @Mixin ClusterOptions cluster;

  @Override
  public Integer call() throws Exception {
    Settings settings = cluster.settings();
    report.check();
    Definitions definitions = sql.compile();
    View chosen = view.choose(definitions);
    Long asOf = report.asOf(definitions);
    List<TableInput> inputs = TableInputs.check(input, definitions, cluster, err());
    TableInputs.requireAll(chosen.name(), definitions.allTablesOf(chosen), inputs);

    ComputeJob job = ComputeJob.start(definitions, chosen, inputs, asOf, settings);
    ScheduledExecutorService progress = Executors.newSingleThreadScheduledExecutor();
    try {
      var unused =
          progress.scheduleWithFixedDelay(
              () -> showProgress(job), PROGRESS_SECONDS, PROGRESS_SECONDS, TimeUnit.SECONDS);
      PrintWriter out = new PrintWriter(new BufferedWriter(out()));
      job.lines().forEachRemaining(out::println);
      out.flush();
    } finally {
      progress.shutdownNow();
    }
    job.warnings().forEach(warning -> err().println("Warning: " + warning));
    report.conclude(
        RunReport.of(job.client().getJobExecutionResult().get().getAllAccumulatorResults()), err());
    return 0;
  }

  private void showProgress(ComputeJob job) {
    var unused =
        job.client()
            .getAccumulators()
            .thenApply(RunReport::of)
            .thenAccept(soFar -> err().println(ReportFile.counts(soFar)));
  }
}
