package dev.footfall.lifecycle;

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
import dev.footfall.feature.View;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.flink.configuration.Configuration;

/**
 * Runs {@code footfall verify}. It recomputes profiles and the index from the stored events,
 * reports where HBase differs, and repairs the differences if asked to. The pipeline's job may keep
 * running meanwhile.
 */
public final class Verification {
  private final Deployment deployment;
  private final boolean repair;
  private final Consumer<Set<Finding>> onFindings;
  private final Consumer<String> progress;
  private final AuditScope scope;
  private final Optional<ClusterJob> job;

  /**
   * Works out what can be checked. Throws if the pipeline is still loading a file.
   *
   * @param onFindings receives the differences, and later any that a running job failed to repair
   */
  public Verification(Deployment deployment, boolean repair, Consumer<Set<Finding>> onFindings) {
    this.deployment = deployment;
    this.repair = repair;
    this.onFindings = onFindings;
    progress = deployment.progress();
    scope = AuditScope.of(deployment.store(), deployment.pipeline());
    job = deployment.running();
    if (job.isPresent() && !scope.streaming()) {
      throw new FootfallException(
          "Pipeline '"
              + deployment.pipeline()
              + "' is still loading a file. Verify it once that run has ended.");
    }
  }

  /** Checks every row with a batch job. Returns true if nothing differs in the end. */
  public boolean checkAll(Path jobJar) {
    reportUnchecked(true);
    return check(new LocalAudit(scope, deployment.store()), () -> runBatchJob(jobJar));
  }

  /** Checks a sample of users in this process. Returns true if nothing differs in the end. */
  public boolean checkSample(int users) {
    reportUnchecked(false);
    LocalAudit local = new LocalAudit(scope, deployment.store());
    Sample sample = Sample.choose(scope, deployment.store(), users);
    progress.accept("Checking %s.".formatted(counted(sample.users().size(), "user")));
    return check(local, () -> local.run(sample));
  }

  private boolean check(LocalAudit local, Supplier<Set<Finding>> audit) {
    Recheck recheck = new Recheck(scope, local, audit);
    Set<Finding> findings = confirmed(audit.get(), recheck);
    onFindings.accept(findings);
    if (repair && !findings.isEmpty()) {
      if (Repair.begin(deployment.store(), deployment.pipeline(), findings)) {
        progress.accept(
            job.isPresent()
                ? "Waiting for the job to write the rows again."
                : "No job runs. The rows will be written again once one does.");
        job.ifPresent(Deployment::awaitWrites);
      }
      findings = confirmed(recheck.again(findings), recheck);
      reportRepair(findings);
    }
    progress.accept(total(findings));
    return findings.isEmpty();
  }

  private Set<Finding> runBatchJob(Path jobJar) {
    progress.accept("Checking every row, as a batch job at " + deployment.flink().url());
    try {
      return FullAudit.run(scope, deployment.flink().environment(jobJar, new Configuration()));
    } catch (Exception e) {
      throw new FootfallException("The batch job failed: " + Failures.cause(e), e);
    }
  }

  /**
   * Drops the differences that were caused by writes in flight. A running job does not write its
   * tables atomically, so a difference counts only if it is still there after two checkpoints.
   */
  private Set<Finding> confirmed(Set<Finding> findings, Recheck recheck) {
    if (job.isEmpty()) {
      return findings;
    }
    Recheck.Outcome outcome =
        recheck.afterWaiting(
            findings,
            () -> {
              progress.accept("Some writes may be under way. Looking again after two checkpoints.");
              Deployment.awaitWrites(job.get());
            });
    if (outcome.changedRows() > 0) {
      progress.accept(
          "Not checked: %s that the job wrote meanwhile."
              .formatted(counted(outcome.changedRows(), "row")));
    }
    return outcome.lasting();
  }

  /**
   * Without a running job, the remaining differences have just been listed, so they are not
   * repeated.
   */
  private void reportRepair(Set<Finding> remaining) {
    if (remaining.isEmpty()) {
      progress.accept("Repaired.");
    } else if (job.isPresent()) {
      progress.accept(
          "These still differ, so the job's state and the stored events disagree. `footfall upgrade --rebuild VIEW` fills a view again.");
      onFindings.accept(remaining);
    }
  }

  private void reportUnchecked(boolean all) {
    for (View view : scope.definitions().views()) {
      if (all || scope.isByUser(view)) {
        scope
            .unchecked()
            .getOrDefault(view.name(), Map.of())
            .forEach(
                (feature, reason) ->
                    progress.accept(
                        "Not checked: %s %s, since %s.".formatted(view.name(), feature, reason)));
      } else {
        progress.accept(
            "Not checked: "
                + view.name()
                + ", whose key does not start with the user; --all checks it.");
      }
    }
  }

  private static String total(Set<Finding> findings) {
    if (findings.isEmpty()) {
      return "Nothing differs.";
    }
    return counted(findings.size(), "difference")
        + (findings.size() >= FullAudit.MAX_FINDINGS ? " or more." : ".");
  }

  static String counted(long count, String noun) {
    return "%,d %s%s".formatted(count, noun, count == 1 ? "" : "s");
  }
}
