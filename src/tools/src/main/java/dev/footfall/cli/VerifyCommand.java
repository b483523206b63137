package dev.footfall.cli;

import dev.footfall.batch.verify.Finding;
import dev.footfall.cluster.FlinkCluster;
import dev.footfall.config.Settings;
import dev.footfall.lifecycle.Deployment;
import dev.footfall.lifecycle.MirrorVerification;
import dev.footfall.lifecycle.Verification;
import dev.footfall.local.Installation;
import dev.footfall.local.Service;
import dev.footfall.store.Store;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "verify",
    description = {
      "Recompute profiles and the index from the stored events, and list the differences.",
      "Mirrored views are also compared with Redis.",
      "The job may keep running meanwhile. The exit status is 1 if anything differs."
    },
    footer = {"%nExample:", "  footfall verify --all --repair"})
final class VerifyCommand extends Subcommand implements Callable<Integer> {
  private static final int DEFAULT_SAMPLE = 1_000;

  @Mixin PipelineOption pipeline;

  @Option(
      names = "--sample",
      paramLabel = "N",
      description = "The number of users to check. Default: 1000.")
  @Nullable Integer sample;

  @Option(names = "--all", description = "Check every row, with a batch job on the Flink cluster.")
  boolean all;

  @Option(
      names = "--repair",
      description =
          "Fix the index, ask the job to rewrite the rows that differ, and check again. A mirror that differs is copied again.")
  boolean repair;

  @Option(names = "--json", description = "Print each difference as a JSON object.")
  boolean json;

  @Mixin ClusterOptions cluster;

  @Override
  public Integer call() throws Exception {
    if (sample != null && (all || sample < 1)) {
      throw usageError("Give either --all, or --sample with at least 1.");
    }
    Settings settings =
        all
            ? cluster.connect(Service.HBASE, Service.TASKMANAGER)
            : cluster.connect(Service.HBASE, Service.JOBMANAGER);
    try (FlinkCluster flink = new FlinkCluster(settings);
        Store store = Store.open(settings)) {
      Deployment deployment =
          new Deployment(flink, store, settings, pipeline.choose(store), err()::println);
      Verification verification =
          new Verification(deployment, repair, findings -> print(findings, false));
      int users = sample == null ? DEFAULT_SAMPLE : sample;
      boolean consistent =
          all
              ? verification.checkAll(Installation.find().jobJar())
              : verification.checkSample(users);
      consistent &=
          new MirrorVerification(deployment, repair, findings -> print(findings, true))
              .check(all ? Long.MAX_VALUE : users);
      return consistent ? 0 : 1;
    }
  }

  private void print(Set<Finding> findings, boolean mirror) {
    if (json) {
      findings.stream().map(finding -> AuditText.json(finding, mirror)).forEach(out()::println);
    } else {
      AuditText.print(findings, mirror, out());
    }
  }
}
