package dev.footfall.cli;

import dev.footfall.FootfallException;
import dev.footfall.config.Settings;
import dev.footfall.history.AuditScope;
import dev.footfall.history.Finding;
import dev.footfall.history.FullAudit;
import dev.footfall.history.Repair;
import dev.footfall.history.SampleAudit;
import dev.footfall.job.ClusterJob;
import dev.footfall.job.Failures;
import dev.footfall.job.FlinkCluster;
import dev.footfall.job.FootfallJob;
import dev.footfall.local.Installation;
import dev.footfall.local.Service;
import dev.footfall.store.Store;
import java.io.PrintWriter;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import org.apache.flink.configuration.Configuration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(
    name = "verify",
    description = {
      "Work profiles and the index out again from the stored events, and list what differs.",
      "It may run beside the job. The exit status is 1 if anything differs."
    },
    footer = {"%nExample:", "  footfall verify --all --repair"})
final class VerifyCommand implements Callable<Integer> {
  private static final int USUAL_SAMPLE = 1_000;

  @Spec CommandSpec spec;
  @Mixin PipelineOption pipeline;

  @Option(names = "--sample", paramLabel = "N", description = "Check so many users. Default: 1000.")
  @Nullable Integer sample;

  @Option(names = "--all", description = "Check everything, as a batch job on the Flink cluster.")
  boolean all;

  @Option(
      names = "--repair",
      description = "Mend the index, have the job rewrite the rows that differ, and check again.")
  boolean repair;

  @Option(names = "--json", description = "Print one JSON object a difference.")
  boolean json;

  @Mixin ClusterOptions cluster;

  @Override
  public Integer call() throws Exception {
    if (sample != null && (all || sample < 1)) {
      throw new ParameterException(
          spec.commandLine(), "Give either --all, or --sample with at least 1.");
    }
    Settings settings =
        all
            ? cluster.connect(Service.HBASE, Service.TASKMANAGER)
            : cluster.connect(Service.HBASE, Service.JOBMANAGER);
    try (FlinkCluster flink = new FlinkCluster(settings);
        Store store = Store.open(settings)) {
      String name = pipeline.choose(store);
      AuditScope scope = AuditScope.of(store, settings, name);
      scope
          .unvouched()
          .forEach(
              (view, reasons) ->
                  reasons.forEach(
                      (feature, reason) ->
                          err().printf("Not checked: %s %s, since %s.%n", view, feature, reason)));
      Callable<Set<Finding>> audit = all ? whole(scope, flink) : sampled(scope, store);
      Optional<ClusterJob> job = flink.find(FootfallJob.name(name));
      Set<Finding> findings = lasting(audit, job);
      print(findings);
      if (repair && !findings.isEmpty()) {
        findings = repair(Repair.begin(store, name, findings), audit, job);
      }
      err()
          .println(
              findings.isEmpty()
                  ? "Nothing differs."
                  : "%,d differences%s."
                      .formatted(
                          findings.size(),
                          findings.size() >= FullAudit.MOST_FINDINGS ? " or more" : ""));
      return findings.isEmpty() ? 0 : 1;
    }
  }

  private Callable<Set<Finding>> whole(AuditScope scope, FlinkCluster flink) {
    err().println("Checking every row, as a batch job at " + flink.url());
    return () -> {
      try {
        return FullAudit.run(
            scope, flink.environment(Installation.find().jobJar(), new Configuration()));
      } catch (Exception e) {
        throw new FootfallException("The batch job failed: " + Failures.cause(e), e);
      }
    };
  }

  private Callable<Set<Finding>> sampled(AuditScope scope, Store store) {
    scope.definitions().views().stream()
        .filter(view -> !scope.isByUser(view))
        .forEach(
            view ->
                err()
                    .printf(
                        "Not checked: %s, whose key does not start with the user; --all checks it.%n",
                        view.name()));
    SampleAudit audit = new SampleAudit(scope, store);
    Set<String> users = audit.choose(sample == null ? USUAL_SAMPLE : sample);
    err().printf("Checking %,d users.%n", users.size());
    return () -> audit.run(users);
  }

  /**
   * The tables are not written together, so beside a job a difference must outlast two checkpoints.
   */
  private Set<Finding> lasting(Callable<Set<Finding>> audit, Optional<ClusterJob> job)
      throws Exception {
    Set<Finding> findings = audit.call();
    if (!findings.isEmpty() && job.isPresent()) {
      err()
          .printf(
              "%,d differences may be writes under way. Looking again after two checkpoints.%n",
              findings.size());
      awaitTwoCheckpoints(job.get());
      findings.retainAll(audit.call());
    }
    return findings;
  }

  private Set<Finding> repair(
      boolean needsJob, Callable<Set<Finding>> audit, Optional<ClusterJob> job) throws Exception {
    if (needsJob) {
      err()
          .println(
              job.isPresent()
                  ? "Waiting for the job to write the rows again."
                  : "The rows will be written again once the pipeline runs.");
      job.ifPresent(VerifyCommand::awaitTwoCheckpoints);
    }
    Set<Finding> left = lasting(audit, job);
    if (!left.isEmpty()) {
      err().println("After the repair, these still differ:");
      print(left);
    }
    return left;
  }

  private static void awaitTwoCheckpoints(ClusterJob job) {
    job.awaitCheckpoint();
    job.awaitCheckpoint();
  }

  private void print(Set<Finding> findings) {
    PrintWriter out = spec.commandLine().getOut();
    if (json) {
      findings.stream().map(AuditText::json).forEach(out::println);
    } else {
      AuditText.print(findings, out);
    }
  }

  private PrintWriter err() {
    return spec.commandLine().getErr();
  }
}
