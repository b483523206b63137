package dev.footfall.cli;

import dev.footfall.FootfallException;
import dev.footfall.config.Settings;
import dev.footfall.event.EventFiles;
import dev.footfall.feature.Definitions;
import dev.footfall.job.ClusterJob;
import dev.footfall.job.FlinkCluster;
import dev.footfall.job.FootfallJob;
import dev.footfall.local.Installation;
import dev.footfall.local.Service;
import dev.footfall.pipeline.RunMode;
import dev.footfall.pipeline.topic.Topics;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(
    name = "run",
    description = {
      "Submit the streaming job.",
      "With --input, publish the events, run the job until all are in HBase, and exit."
    },
    footer = {
      "%nExamples:",
      "  footfall run --sql sql/features.sql --detach",
      "  footfall run --sql sql/features.sql --input events.jsonl"
    })
final class RunCommand implements Callable<Integer> {
  @Spec CommandSpec spec;
  @Mixin DefinitionsOption sql;

  @Option(names = "--detach", description = "Return once the job runs.")
  boolean detach;

  @Option(names = "--input", paramLabel = "PATH", description = "A file or folder of events.")
  @Nullable Path input;

  @Option(names = "--append", description = "With --input: add to a topic that holds records.")
  boolean append;

  @Mixin ReportOptions report;
  @Mixin ClusterOptions cluster;

  @Override
  public Integer call() throws Exception {
    checkOptions();
    Definitions definitions = sql.compile();
    Long asOf = report.asOf(definitions);
    if (input != null) {
      EventFiles.check(input, definitions.events()).forEach(err()::println);
    }
    Settings settings = cluster.connect(Service.values());
    try (FlinkCluster flink = new FlinkCluster(settings)) {
      FootfallJob.prepare(flink, definitions, settings);
      if (input == null) {
        stream(flink, definitions, settings);
      } else {
        publish(input, definitions, settings);
        runToEnd(flink, definitions, settings, asOf);
      }
    }
    return 0;
  }

  private void checkOptions() {
    if (input == null && (append || report.given())) {
      throw new ParameterException(
          spec.commandLine(), "--append, --as-of and --report go with --input.");
    }
    if (input != null && detach) {
      throw new ParameterException(
          spec.commandLine(),
          "--detach does not go with --input; use 'send' beside a running job.");
    }
    report.check();
    cluster.settings();
  }

  private void stream(FlinkCluster flink, Definitions definitions, Settings settings)
      throws Exception {
    Path jar = Installation.find().jobJar();
    ClusterJob job = FootfallJob.submit(flink, jar, definitions, settings, RunMode.STREAMING);
    job.awaitRunning();
    err()
        .printf(
            "Pipeline '%s' runs as job %s at %s%n", definitions.pipeline(), job.id(), flink.url());
    if (!detach) {
      err().println("Ctrl-C stops watching and leaves it running.");
      err().println(ReportOptions.counts(new JobWatch(job, err()).untilEnd()) + ".");
    }
  }

  private void publish(Path events, Definitions definitions, Settings settings) {
    String topic = definitions.events().topic();
    try (Topics topics = new Topics(settings)) {
      if (!append && topics.holdsRecords(topic)) {
        throw new FootfallException(
            "The topic '" + topic + "' already holds records. To count them too, add --append.");
      }
    }
    SendCommand.publish(events, definitions.events(), settings, err());
  }

  private void runToEnd(
      FlinkCluster flink, Definitions definitions, Settings settings, @Nullable Long asOf)
      throws Exception {
    Path jar = Installation.find().jobJar();
    ClusterJob job =
        FootfallJob.submit(flink, jar, definitions, settings, RunMode.untilCaughtUp(asOf));
    err().println("Running job " + job.id() + " until all is in HBase.");
    try (OnExit unused = new OnExit(job::cancel, err())) {
      report.conclude(new JobWatch(job, err()).untilEnd(), err());
    }
  }

  private PrintWriter err() {
    return spec.commandLine().getErr();
  }
}
