package dev.footfall.cli;

import dev.footfall.FootfallException;
import dev.footfall.config.Settings;
import dev.footfall.event.Limits;
import dev.footfall.job.ClusterJob;
import dev.footfall.job.FlinkCluster;
import dev.footfall.job.FootfallJob;
import dev.footfall.local.Service;
import dev.footfall.store.Store;
import dev.footfall.store.UserRows;
import java.io.Console;
import java.io.PrintWriter;
import java.time.Instant;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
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
      "Their later events count again. Safe to run again if interrupted."
    },
    footer = {"%nExample:", "  footfall erase 1001866 --yes"})
final class EraseCommand implements Callable<Integer> {
  @Spec CommandSpec spec;

  @Parameters(paramLabel = "USER", arity = "1..*", description = "A user_id.")
  List<String> users = List.of();

  @Option(names = "--yes", description = "Do not ask.")
  boolean confirmed;

  @Mixin ClusterOptions cluster;

  @Override
  public Integer call() throws Exception {
    if (users.stream().anyMatch(user -> user.isEmpty() || !Limits.fitsKey(user))) {
      throw new ParameterException(
          spec.commandLine(), "A user_id is from 1 to " + Limits.KEY_BYTES + " bytes long.");
    }
    confirm();
    Settings settings = cluster.connect(Service.HBASE, Service.JOBMANAGER);
    try (FlinkCluster flink = new FlinkCluster(settings);
        Store store = Store.open(settings)) {
      store.catalog().requireInstalled();
      List<ClusterJob> jobs =
          store.catalog().pipelines().stream()
              .flatMap(pipeline -> flink.find(FootfallJob.name(pipeline.name())).stream())
              .toList();
      Map<String, Long> instants = new LinkedHashMap<>();
      users.forEach(user -> instants.put(user, store.erasures().begin(user)));
      try {
        awaitJobs(jobs, Collections.max(instants.values()));
        instants.forEach((user, instant) -> delete(store, user, instant));
      } catch (FootfallException failure) {
        throw new FootfallException(
            "The erasure is not finished; run it again. " + failure.getMessage(), failure);
      }
    }
    err().println("Kafka's log and old savepoints are unchanged; see docs/operations.md.");
    return 0;
  }

  private void delete(Store store, String user, long instant) {
    UserRows.Deleted deleted = new UserRows(store, user).delete(instant);
    store.erasures().finish(user);
    err()
        .printf(
            "Erased %s as of %s: %,d profile rows, %,d events and %,d archived rows.%n",
            Listing.text(user),
            Instant.ofEpochMilli(instant),
            deleted.profiles(),
            deleted.events(),
            deleted.archived());
    if (!deleted.otherViews().isEmpty()) {
      err()
          .println(
              "These views have no plain user_id in their keys, and are unchanged: "
                  + String.join(", ", deleted.otherViews()));
    }
  }

  private void confirm() {
    if (confirmed) {
      return;
    }
    Console console =
        Terminal.console()
            .orElseThrow(() -> new FootfallException("Erasing cannot be undone. Add --yes."));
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
