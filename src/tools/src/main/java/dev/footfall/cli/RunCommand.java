package dev.footfall.cli;

import dev.footfall.batch.TableInput;
import dev.footfall.cluster.ClusterJob;
import dev.footfall.cluster.FlinkCluster;
import dev.footfall.config.Settings;
import dev.footfall.feature.Definitions;
import dev.footfall.lifecycle.Deployment;
import dev.footfall.lifecycle.Launch;
import dev.footfall.local.Installation;
import dev.footfall.local.Service;
import dev.footfall.pipeline.runtime.RunReport;
import dev.footfall.startup.StartOptions;
import dev.footfall.store.Store;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "run",
    description = {
      "Start a pipeline's streaming job.",
      "A pipeline that has run before resumes from its latest savepoint or checkpoint.",
      "With --input, send the events to Kafka, run the job until all of them are in HBase, and exit."
    },
    footer = {
      "%nExamples:",
      "  footfall run --sql sql/features.sql --detach",
      "  footfall run --sql sql/features.sql --input events.jsonl"
    })
final class RunCommand extends Subcommand implements Callable<Integer> {
  @Mixin DefinitionsOption sql;

  @Option(
      names = "--detach",
      description = "Exit as soon as the job is running, instead of watching it.")
  boolean detach;

  @Option(
      names = "--input",
      paramLabel = TableInputs.LABEL,
      description = "A file or folder of events to send and process." + TableInputs.SEVERAL)
  List<String> input = List.of();

  @Option(
      names = "--append",
      description = "With --input: allow a topic that already holds records, and count those too.")
  boolean append;

  @Option(
      names = "--from",
      paramLabel = "SAVEPOINT",
      description = "Resume from this savepoint or checkpoint.")
  @Nullable String from;

  @Option(
      names = "--fresh",
      description =
          "Ignore any saved state, and rebuild the state from the stored events and the topic.")
  boolean fresh;

  @Mixin StartFlags start;
  @Mixin ParallelismOption parallelism;
  @Mixin ReportOptions report;
  @Mixin ClusterOptions cluster;

  @Override
  public Integer call() throws Exception {
    checkOptions();
    StartOptions options = start.options(List.of());
    Definitions definitions = sql.compile();
    Long asOf = report.asOf(definitions);
    List<TableInput> inputs = TableInputs.check(input, definitions, cluster, messages());
    Settings settings = cluster.connect(Service.values());
    try (FlinkCluster flink = new FlinkCluster(settings);
        Store store = Store.open(settings)) {
      Deployment deployment =
          new Deployment(flink, store, settings, definitions.pipeline(), err()::println);
      Launch launch =
          new Launch(deployment, options, Installation.find().jobJar(), parallelism.value);
      if (input.isEmpty()) {
        sql.warnOfRegistries(definitions);
        watch(
            launch.streaming(definitions, from, fresh, plan -> PlanText.print(plan, err())),
            definitions,
            flink);
      } else {
        runToEnd(launch, launch.bounded(definitions, inputs, append, asOf));
      }
    }
    return 0;
  }

  private void checkOptions() {
    if (input.isEmpty() && (append || report.given())) {
      throw usageError("--append, --as-of and --report go with --input.");
    }
    if (!input.isEmpty() && detach) {
      throw usageError("--detach does not go with --input; use 'send' beside a running job.");
    }
    if (from != null && (fresh || !input.isEmpty())) {
      throw usageError("--from does not go with --fresh or --input, which start with no state.");
    }

    report.check();
    cluster.settings();
  }

  private void watch(ClusterJob job, Definitions definitions, FlinkCluster flink) throws Exception {
    err()
        .printf(
            "Pipeline '%s' runs as job %s at %s%n", definitions.pipeline(), job.id(), flink.url());
    if (!detach) {
      err().println("Ctrl-C stops watching and leaves it running.");
      err().println(ReportFile.counts(new JobWatch(job, err()).untilEnd()) + ".");
    }
  }

  private void runToEnd(Launch launch, Launch.BoundedJob bounded) throws Exception {
    ClusterJob job = bounded.job();
    err().println("Running job " + job.id() + " until all is in HBase.");
    try (OnExit unused = new OnExit(job::cancel, err())) {
      RunReport outcome = new JobWatch(job, err()).untilEnd();
      launch.recordEnd(bounded);
      report.conclude(outcome, err());
    }
  }
}
