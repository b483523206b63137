package dev.footfall.cli;

import dev.footfall.FootfallException;
import dev.footfall.admin.PipelineLock;
import dev.footfall.cluster.ClusterJob;
import dev.footfall.cluster.FlinkCluster;
import dev.footfall.cluster.Savepoint;
import dev.footfall.config.Settings;
import dev.footfall.feature.Definitions;
import dev.footfall.file.EventFiles;
import dev.footfall.lifecycle.Deployment;
import dev.footfall.lifecycle.Publications;
import dev.footfall.local.Installation;
import dev.footfall.local.Service;
import dev.footfall.pipeline.runtime.RunMode;
import dev.footfall.pipeline.runtime.RunReport;
import dev.footfall.pipeline.topic.Topics;
import dev.footfall.schema.UpgradePlan;
import dev.footfall.startup.Preparation;
import dev.footfall.startup.StartOptions;
import dev.footfall.store.Store;
import dev.footfall.store.meta.History;
import dev.footfall.store.meta.Segment;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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
      "Submit the streaming job. A pipeline that has run before goes on from its latest state.",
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

  @Option(
      names = "--from",
      paramLabel = "SAVEPOINT",
      description = "Go on from this savepoint or checkpoint.")
  @Nullable String from;

  @Option(
      names = "--fresh",
      description = "Rebuild with no state, from the stored events and the topic.")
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
    if (input != null) {
      EventFiles.check(input, definitions.events()).forEach(err()::println);
    }
    Settings settings = cluster.connect(Service.values());
    try (FlinkCluster flink = new FlinkCluster(settings);
        Store store = Store.open(settings);
        PipelineLock lock = PipelineLock.acquire(store, definitions.pipeline(), err()::println)) {
      Deployment deployment =
          new Deployment(flink, store, settings, definitions.pipeline(), err()::println);
      deployment.requireStopped();
      Preparation preparation = new Preparation(store, settings, options);
      History before = store.catalog().histories().of(definitions.pipeline());
      ClusterJob job;
      Map<Integer, Long> ends = Map.of();
      if (input == null) {
        job = start(deployment, preparation, definitions);
        job.awaitRunning();
      } else {
        refuseUnwantedRecords(definitions, settings);
        warnOfOtherTopic(definitions, store);
        Definitions prepared = preparation.prepare(definitions, Optional.empty());
        SendCommand.publish(input, definitions.events(), settings, err());
        try (Topics topics = new Topics(settings)) {
          ends = topics.latestOffsets(definitions.events().topic());
        }
        job =
            deployment.submit(
                Installation.find().jobJar(),
                prepared,
                RunMode.untilCaughtUp(asOf),
                null,
                parallelism.value);
      }
      new Publications(flink, store, settings, err()::println).stopOutdated(before);
      lock.close();
      if (input == null) {
        watch(job, definitions, flink);
      } else {
        runToEnd(job, store, definitions.pipeline(), ends);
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
    if (from != null && (fresh || input != null)) {
      throw new ParameterException(
          spec.commandLine(),
          "--from does not go with --fresh or --input, which start with no state.");
    }

    report.check();
    cluster.settings();
  }

  private ClusterJob start(Deployment deployment, Preparation preparation, Definitions file)
      throws Exception {
    Optional<Savepoint> state =
        fresh
            ? Optional.empty()
            : Optional.ofNullable(from)
                .map(Savepoint::locate)
                .or(deployment::latestState)
                .map(deployment::describe);
    state.ifPresent(saved -> announce(saved, file));
    Definitions definitions = preparation.prepare(file, state);
    return deployment.submit(
        Installation.find().jobJar(),
        definitions,
        RunMode.STREAMING,
        state.map(Savepoint::location).orElse(null),
        Optional.ofNullable(parallelism.value)
            .or(() -> state.map(Savepoint::parallelism))
            .orElse(null));
  }

  /**
   * Two unrelated files are easily run under one name, and the second must not wipe the first's
   * rows.
   */
  private void announce(Savepoint state, Definitions definitions) {
    UpgradePlan plan =
        UpgradePlan.between(
            state.outline(),
            Preparation.continuing(definitions, Optional.of(state.outline()), StartOptions.USUAL)
                .manifest());
    if (!plan.refusals().isEmpty()) {
      throw new FootfallException(
          String.join(" ", plan.refusals()) + " Or give up the saved state with --fresh.");
    }
    if (from == null && !plan.droppedViews().isEmpty()) {
      throw new FootfallException(
          "Pipeline '%s' last ran with views that this file lacks: %s. To drop them and their rows, use `footfall upgrade`; to keep them, SET another 'pipeline.name'."
              .formatted(definitions.pipeline(), String.join(", ", plan.droppedViews())));
    }
    String topic = state.outline().topic();
    if (from == null
        && !topic.equals(definitions.events().topic())
        && plan.changes().stream().anyMatch(change -> change.kind() == UpgradePlan.Kind.DROPPED)) {
      throw new FootfallException(
          "Pipeline '%s' last read the topic %s, and had features that this file lacks. To move it and keep its history, use `footfall upgrade`; for a pipeline of its own, SET another 'pipeline.name'."
              .formatted(definitions.pipeline(), topic));
    }
    err().println("Going on from " + state.location());
    if (plan.changes().stream().anyMatch(change -> change.kind() != UpgradePlan.Kind.KEPT)) {
      PlanText.print(plan, err());
    }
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

  private void refuseUnwantedRecords(Definitions definitions, Settings settings) {
    String topic = definitions.events().topic();
    try (Topics topics = new Topics(settings)) {
      if (!append && topics.holdsRecords(topic)) {
        throw new FootfallException(
            "The topic '" + topic + "' already holds records. To count them too, add --append.");
      }
    }
  }

  private void warnOfOtherTopic(Definitions definitions, Store store) {
    store
        .catalog()
        .pipeline(definitions.pipeline())
        .map(stored -> stored.outline().topic())
        .filter(topic -> !topic.equals(definitions.events().topic()))
        .ifPresent(
            topic ->
                err()
                    .printf(
                        "Warning: pipeline '%s' last read the topic '%s'. This file's views replace its rows; its events stay.%n",
                        definitions.pipeline(), topic));
  }

  private void runToEnd(ClusterJob job, Store store, String pipeline, Map<Integer, Long> ends)
      throws Exception {
    err().println("Running job " + job.id() + " until all is in HBase.");
    try (OnExit unused = new OnExit(job::cancel, err())) {
      RunReport outcome = new JobWatch(job, err()).untilEnd();
      store
          .catalog()
          .histories()
          .change(pipeline, history -> history.reaching(ends, Segment.End.UNKNOWN));
      report.conclude(outcome, err());
    }
  }

  private PrintWriter err() {
    return spec.commandLine().getErr();
  }
}
