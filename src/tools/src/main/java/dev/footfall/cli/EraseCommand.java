package dev.footfall.cli;

import dev.footfall.FootfallException;
import dev.footfall.admin.Remnant;
import dev.footfall.cluster.ClusterJob;
import dev.footfall.cluster.FlinkCluster;
import dev.footfall.config.Settings;
import dev.footfall.erasure.Eraser;
import dev.footfall.event.Limits;
import dev.footfall.job.FootfallJob;
import dev.footfall.local.Service;
import dev.footfall.pipeline.topic.ErasureTopic;
import dev.footfall.pipeline.topic.Topics;
import dev.footfall.store.Store;
import dev.footfall.store.meta.StoredPipeline;
import java.io.Console;
import java.io.PrintWriter;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "erase",
    description = {
      "Remove users from the jobs' state, the views keyed by user, the events, the index and the archives.",
      "Their later events count again. Safe to run again if interrupted.",
      "Exits with 1 while a view under another key holds an id, and says how to rebuild it."
    },
    footer = {"%nExample:", "  footfall erase 1001866 --yes"})
final class EraseCommand implements Callable<Integer> {
  @Spec CommandSpec spec;

  @Parameters(paramLabel = "USER", arity = "1..*", description = "A user_id.")
  List<String> users = List.of();

  @Option(names = "--yes", description = "Do not ask.")
  boolean confirmed;

  @Option(
      names = "--finish",
      description = "After the rebuild that an erasure asked for: end it, and keep later events.")
  boolean finish;

  @Mixin ClusterOptions cluster;

  @Override
  public Integer call() throws Exception {
    if (users.stream().anyMatch(user -> user.isBlank() || !Limits.fitsKey(user))) {
      throw new ParameterException(
          spec.commandLine(), "A user_id is from 1 to " + Limits.KEY_BYTES + " bytes long.");
    }
    if (finish) {
      finish();
    } else {
      erase();
    }
    return 0;
  }

  private void finish() {
    try (Store store = Store.open(cluster.connect(Service.HBASE))) {
      store.catalog().requireInstalled();
      requireFinished(new Eraser(store, users).finish(), Map.of(), store.catalog().pipelines());
      err().println("The erasure is finished.");
    }
  }

  private void erase() throws Exception {
    Console console =
        confirmed
            ? null
            : Terminal.console()
                .orElseThrow(() -> new FootfallException("Erasing cannot be undone. Add --yes."));
    Settings settings = cluster.connect(Service.KAFKA, Service.HBASE, Service.JOBMANAGER);
    try (FlinkCluster flink = new FlinkCluster(settings);
        Store store = Store.open(settings)) {
      store.catalog().requireInstalled();
      Eraser eraser = new Eraser(store, users);
      if (console != null) {
        confirm(console, eraser.users());
      }
      List<StoredPipeline> pipelines = store.catalog().pipelines();
      List<ClusterJob> jobs =
          pipelines.stream()
              .flatMap(pipeline -> flink.find(FootfallJob.name(pipeline.name())).stream())
              .toList();
      // Other namespaces may know of further fields that name users.
      exchange(store, pipelines, settings);
      Eraser.Outcome outcome;
      try {
        outcome = eraser.run(instant -> awaitJobs(jobs, instant));
      } catch (FootfallException failure) {
        throw new FootfallException(
            "The erasure is not finished; run it again. " + failure.getMessage(), failure);
      }
      report(outcome);
      exchange(store, pipelines, settings);
      err().println("Kafka's log and old savepoints are unchanged; see docs/guides/operations.md.");
      requireFinished(outcome.remnants(), outcome.unsearched(), pipelines);
    }
  }

  private void report(Eraser.Outcome outcome) {
    for (Eraser.Erased erased : outcome.users()) {
      err()
          .printf(
              "Erased %s as of %s: %,d profile rows, %,d events and %,d archived rows.%n",
              Listing.text(erased.user()),
              Instant.ofEpochMilli(erased.instant()),
              erased.rows().profiles(),
              erased.rows().events(),
              erased.rows().archived());
    }
    if (outcome.redacted() > 0) {
      err()
          .printf(
              "Took the id out of %,d events and archived rows of other keys.%n",
              outcome.redacted());
    }
    if (!outcome.counting().isEmpty()) {
      err()
          .println(
              "These views still count the erased events, and hold no id: "
                  + String.join(", ", outcome.counting()));
    }
    if (!outcome.untraceable().isEmpty()) {
      err()
          .printf(
              "Warning: the archives of %s may have keys or values that were made from the id. The events that would lead to them are no longer stored, so they stay until they expire.%n",
              String.join(", ", outcome.untraceable()));
    }
  }

  /** This namespace has its erasures whatever Kafka says, and each start of a job tries again. */
  private void exchange(Store store, List<StoredPipeline> pipelines, Settings settings) {
    for (String topic :
        pipelines.stream().map(pipeline -> pipeline.outline().topic()).distinct().toList()) {
      try (Topics topics = new Topics(settings)) {
        new ErasureTopic(topic, topics, settings).exchange(store.erasures());
      } catch (FootfallException failure) {
        err()
            .printf(
                "Warning: a pipeline that reads %s in another namespace would bring the user back. %s Then run this again.%n",
                topic, failure.getMessage());
      }
    }
  }

  private static void requireFinished(
      List<Remnant> remnants, Map<String, String> unsearched, List<StoredPipeline> pipelines) {
    List<String> steps = new ArrayList<>();
    for (StoredPipeline pipeline : pipelines) {
      List<String> views =
          remnants.stream()
              .filter(remnant -> remnant.pipeline().equals(pipeline.name()))
              .map(Remnant::view)
              .distinct()
              .sorted()
              .toList();
      if (!views.isEmpty() && pipeline.guest() != null) {
        steps.add(
            "  Unpublish %s in the SQL client, until this command has succeeded."
                .formatted(String.join(", ", views)));
      } else if (!views.isEmpty()) {
        steps.add(
            "  footfall upgrade --sql <the file of the pipeline '%s'> --rebuild %s --wait"
                .formatted(pipeline.name(), String.join(" --rebuild ", views)));
      }
    }
    unsearched.forEach(
        (pipeline, reason) ->
            steps.add(
                "  Mend what kept the views of the pipeline '%s' from being searched: %s"
                    .formatted(pipeline, reason)));
    if (!steps.isEmpty()) {
      throw new FootfallException(
          "The erasure is not finished: views under other keys may still hold the id. Do this, and then run `footfall erase` again%s:\n%s"
              .formatted(unsearched.isEmpty() ? " with --finish" : "", String.join("\n", steps)));
    }
  }

  private static void confirm(Console console, Set<String> users) {
    String answer =
        console.readLine(
            "Erase %s for good? [y/N] ",
            users.stream().map(Listing::text).collect(Collectors.joining(", ")));
    if (answer == null || !answer.strip().matches("(?i)y(es)?")) {
      throw new FootfallException("Nothing was erased.");
    }
  }

  /**
   * The second checkpoint began after the instant, so HBase then has all that the jobs had in hand.
   */
  private void awaitJobs(List<ClusterJob> jobs, long instant) throws InterruptedException {
    err()
        .println(
            "Waiting for the erasure to take effect"
                + (jobs.isEmpty() ? "." : ", and for the jobs to write what they hold."));
    Thread.sleep(Math.max(0, instant - System.currentTimeMillis()));
    for (ClusterJob job : jobs) {
      if (!job.status().isGloballyTerminalState()) {
        job.awaitCheckpoint();
        job.awaitCheckpoint();
      }
    }
  }

  private PrintWriter err() {
    return spec.commandLine().getErr();
  }
}
