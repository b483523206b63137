package dev.footfall.cli;

import dev.footfall.FootfallException;
import dev.footfall.batch.verify.AuditScope;
import dev.footfall.batch.verify.Finding;
import dev.footfall.batch.verify.FullAudit;
import dev.footfall.batch.verify.LocalAudit;
import dev.footfall.batch.verify.Recheck;
import dev.footfall.batch.verify.Repair;
import dev.footfall.batch.verify.Sample;
import dev.footfall.cluster.ClusterJob;
import dev.footfall.cluster.Failures;
import dev.footfall.cluster.FlinkCluster;
import dev.footfall.config.Settings;
import dev.footfall.job.FootfallJob;
import dev.footfall.local.Installation;
import dev.footfall.local.Service;
import dev.footfall.store.Store;
import java.io.PrintWriter;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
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
      Optional<ClusterJob> job = flink.find(FootfallJob.name(name));
      if (job.isPresent() && !scope.streaming()) {
        throw new FootfallException(
            "Pipeline '" + name + "' is still loading a file. Verify it once that run has ended.");
      }
      AuditText.unchecked(scope, all).forEach(err()::println);
      LocalAudit local = new LocalAudit(scope, store);
      Supplier<Set<Finding>> audit = all ? () -> whole(scope, flink) : sampled(scope, store, local);
      Recheck recheck = new Recheck(scope, local, audit);
      Set<Finding> findings = lasting(audit.get(), recheck, job);
      print(findings);
      if (repair && !findings.isEmpty()) {
        if (Repair.begin(store, name, findings)) {
          awaitRewrites(job);
        }
        findings = lasting(recheck.again(findings), recheck, job);
        printUnmended(findings, job.isPresent());
      }
      err().println(AuditText.total(findings));
      return findings.isEmpty() ? 0 : 1;
    }
  }

  private Set<Finding> whole(AuditScope scope, FlinkCluster flink) {
    err().println("Checking every row, as a batch job at " + flink.url());
    try {
      return FullAudit.run(
          scope, flink.environment(Installation.find().jobJar(), new Configuration()));
    } catch (Exception e) {
      throw new FootfallException("The batch job failed: " + Failures.cause(e), e);
    }
  }

  private Supplier<Set<Finding>> sampled(AuditScope scope, Store store, LocalAudit local) {
    Sample chosen = Sample.choose(scope, store, sample == null ? USUAL_SAMPLE : sample);
    err().printf("Checking %s.%n", AuditText.counted(chosen.users().size(), "user"));
    return () -> local.run(chosen);
  }

  /**
   * The tables are not written together, so beside a job a difference must outlast two checkpoints.
   */
  private Set<Finding> lasting(Set<Finding> findings, Recheck recheck, Optional<ClusterJob> job) {
    if (job.isEmpty()) {
      return findings;
    }
    Recheck.Outcome outcome =
        recheck.outlasting(
            findings,
            () -> {
              err().println("Some writes may be under way. Looking again after two checkpoints.");
              awaitTwoCheckpoints(job.get());
            });
    if (outcome.changedRows() > 0) {
      err()
          .printf(
              "Not checked: %s that the job wrote meanwhile.%n",
              AuditText.counted(outcome.changedRows(), "row"));
    }
    return outcome.lasting();
  }

  private void awaitRewrites(Optional<ClusterJob> job) {
    err()
        .println(
            job.isPresent()
                ? "Waiting for the job to write the rows again."
                : "No job runs. The rows will be written again once one does.");
    job.ifPresent(VerifyCommand::awaitTwoCheckpoints);
  }

  /** With no job, they are the rows that have just been listed. */
  private void printUnmended(Set<Finding> left, boolean jobRuns) {
    if (left.isEmpty()) {
      err().println("Repaired.");
    } else if (jobRuns) {
      err()
          .println(
              "These still differ, so the job's state and the stored events disagree. `footfall upgrade --rebuild VIEW` fills a view anew.");
      print(left);
    }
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
