package dev.footfall.lifecycle;

import dev.footfall.FootfallException;
import dev.footfall.admin.Installer;
import dev.footfall.admin.PipelineLock;
import dev.footfall.cluster.ClusterJob;
import dev.footfall.cluster.Failures;
import dev.footfall.cluster.Savepoint;
import dev.footfall.feature.Definitions;
import dev.footfall.pipeline.runtime.RunMode;
import dev.footfall.schema.Manifest;
import dev.footfall.schema.UpgradePlan;
import dev.footfall.sql.DefinitionCompiler;
import dev.footfall.startup.Preparation;
import dev.footfall.startup.StartOptions;
import dev.footfall.store.Store;
import dev.footfall.store.meta.History;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs {@code footfall upgrade}: stops a pipeline's job with a savepoint, and starts the new
 * definitions from that savepoint. Each step records enough in the meta table for a second run to
 * continue after an interruption.
 */
public final class Upgrade {
  private final Deployment deployment;
  private final Store store;
  private final Consumer<String> progress;
  private final StartOptions options;
  private final Path jobJar;

  public Upgrade(Deployment deployment, StartOptions options, Path jobJar) {
    this.deployment = deployment;
    this.options = options;
    this.jobJar = jobJar;
    store = deployment.store();
    progress = deployment.progress();
  }

  /**
   * Replaces the job, and returns the new job once it has completed a checkpoint. If the new job
   * fails before that, this restarts the old definitions and throws.
   *
   * @param parallelism null to keep the old job's parallelism
   * @param onPlan receives the plan after it has been validated, and before the old job is stopped
   */
  public ClusterJob run(
      Definitions definitions,
      @Nullable Integer parallelism,
      Deployment.Stopping how,
      Consumer<UpgradePlan> onPlan) {
    try (PipelineLock lock = deployment.lock()) {
      onPlan.accept(validate(definitions));
      lock.requireHeld();
      return replace(definitions, parallelism, how);
    }
  }

  /** Returns whether any feature is still being filled from stored events. */
  public boolean isFilling(Definitions definitions) {
    return definitions.views().stream()
        .anyMatch(view -> store.catalog().isFilling(definitions.pipeline(), view.name()));
  }

  /**
   * Makes every check that is possible while the old job is still running, and creates the new
   * views' tables.
   */
  private UpgradePlan validate(Definitions definitions) {
    Manifest before =
        (deployment.running().isPresent()
                ? store.catalog().manifest(definitions.pipeline())
                : deployment.latestState().map(deployment::describe).map(Savepoint::manifest))
            .orElseThrow(
                () ->
                    new FootfallException(
                        "Pipeline '%s' has no job and no saved state to upgrade. Start it with `footfall run`."
                            .formatted(definitions.pipeline())));
    UpgradePlan plan = new Preparation(store, options).preview(definitions, before);
    new Installer(store).createTables(definitions, takeover(definitions).pipelines());
    return plan;
  }

  private ClusterJob replace(
      Definitions definitions, @Nullable Integer parallelism, Deployment.Stopping how) {
    Takeover takeover = takeover(definitions);

    long began = System.nanoTime();
    Savepoint state = deployment.describe(stopOldJob(how));
    List<History> before = store.catalog().histories().of(definitions.pipeline());
    ClusterJob job;
    try {
      takeover.begin();
      job =
          start(
              definitions, options, state, parallelism == null ? state.parallelism() : parallelism);
      progress.accept(
          "Job %s runs, %.1f s after the stop began. Waiting for its first checkpoint."
              .formatted(job.id(), (System.nanoTime() - began) / 1e9));
      job.awaitCheckpoint();
    } catch (Exception failure) {
      throw rollBack(state, Failures.cause(failure) + takeover.rollbackAdvice());
    }
    takeover.finish();
    deployment.publications().stopOutdated(before);
    return job;
  }

  private Takeover takeover(Definitions definitions) {
    return new Takeover(deployment.publications(), definitions);
  }

  /** Ends the old job if it is running, and returns the state from which to start the new job. */
  private String stopOldJob(Deployment.Stopping how) {
    Optional<ClusterJob> job = deployment.running();
    if (job.isPresent() && (job.get().allTasksRun() || deployment.latestState().isEmpty())) {
      progress.accept("Stopping job " + job.get().id() + " with a savepoint.");
      String savepoint = deployment.stop(job.get(), how);
      progress.accept("Saved " + savepoint);
      return savepoint;
    }
    if (job.isPresent()) {
      progress.accept(
          "Cancelling job "
              + job.get().id()
              + ", which cannot make a savepoint while its tasks do not run.");
      job.get().cancel();
    }
    String state = deployment.latestState().orElseThrow();
    progress.accept("Resuming from " + state);
    return state;
  }

  private ClusterJob start(Definitions file, StartOptions how, Savepoint state, int parallelism)
      throws Exception {
    Definitions definitions = new Preparation(store, how).prepare(file, Optional.of(state));
    ClusterJob job =
        deployment.submit(jobJar, definitions, RunMode.STREAMING, state.location(), parallelism);
    job.awaitRunning();
    return job;
  }

  private FootfallException rollBack(Savepoint state, String cause) {
    progress.accept("The new job did not start. Going back to the old definitions.");
    try {
      deployment.running().ifPresent(ClusterJob::cancel);
      Definitions old =
          DefinitionCompiler.compile(state.manifest(), store.catalog().models()::read);
      ClusterJob job =
          start(
              old,
              new StartOptions(null, options.acceptLoss(), List.of()),
              state,
              state.parallelism());
      return new FootfallException(
          "The upgrade failed and was rolled back: the old definitions run as job %s, with nothing lost. %s"
              .formatted(job.id(), cause));
    } catch (Exception rollbackFailure) {
      return new FootfallException(
          "The upgrade failed: %s%nGoing back failed too: %s%nNo job runs, and nothing is lost. The state is in %s; `footfall upgrade` continues from there."
              .formatted(cause, Failures.cause(rollbackFailure), state.location()),
          rollbackFailure);
    }
  }
}
