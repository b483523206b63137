package dev.footfall.lifecycle;

import dev.footfall.FootfallException;
import dev.footfall.admin.PipelineLock;
import dev.footfall.cluster.ClusterJob;
import dev.footfall.cluster.Savepoint;
import dev.footfall.feature.Definitions;
import dev.footfall.file.Location;
import dev.footfall.pipeline.runtime.RunMode;
import dev.footfall.pipeline.topic.Topics;
import dev.footfall.schema.Manifest;
import dev.footfall.schema.UpgradePlan;
import dev.footfall.startup.InheritedState;
import dev.footfall.startup.Preparation;
import dev.footfall.startup.StartOptions;
import dev.footfall.store.meta.Histories;
import dev.footfall.store.meta.History;
import dev.footfall.store.meta.Segment;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Runs {@code footfall run}: starts a job for a pipeline that has none running. The job either
 * streams until it is stopped, or is bounded and ends once it has read a file's events.
 *
 * @param parallelism null for the parallelism of the saved state or, without state, of the settings
 */
public record Launch(
    Deployment deployment, StartOptions options, Path jobJar, @Nullable Integer parallelism) {
  /** A job that ends once it has read the topic up to {@code endOffsets}. */
  public record BoundedJob(ClusterJob job, Map<Integer, Long> endOffsets) {}

  /**
   * Starts a streaming job, and returns once it is running.
   *
   * @param from the savepoint or checkpoint to restore, or null for the pipeline's latest state
   * @param fresh whether to start without state instead
   * @param onChanges receives the plan if the file's features differ from those of the saved state
   */
  public ClusterJob streaming(
      Definitions file, @Nullable String from, boolean fresh, Consumer<UpgradePlan> onChanges)
      throws Exception {
    return underLock(
        () -> {
          Optional<Savepoint> state =
              fresh
                  ? Optional.empty()
                  : Optional.ofNullable(from)
                      .map(Savepoint::locate)
                      .or(deployment::latestState)
                      .map(deployment::describe);
          state.ifPresent(saved -> checkRestore(saved, file, from != null, onChanges));
          ClusterJob job =
              deployment.submit(
                  jobJar,
                  prepare(file, state),
                  RunMode.STREAMING,
                  state.map(Savepoint::location).orElse(null),
                  Optional.ofNullable(parallelism)
                      .or(() -> state.map(Savepoint::parallelism))
                      .orElse(null));
          job.awaitRunning();
          return job;
        });
  }

  /**
   * Sends the input to the topic, and submits a job without state that reads the topic to its end.
   * Call {@link #recordEnd} when the job has finished.
   *
   * @param append whether the topic may already hold records
   * @param asOf the as-of time of the final values, or null for just after the last event
   */
  public BoundedJob bounded(Definitions file, Location input, boolean append, @Nullable Long asOf)
      throws Exception {
    String topic = file.events().topic();
    return underLock(
        () -> {
          try (Topics topics = new Topics(deployment.settings())) {
            if (!append && topics.holdsRecords(topic)) {
              throw new FootfallException(
                  "The topic '"
                      + topic
                      + "' already holds records. To count them too, add --append.");
            }
            warnOfOtherTopic(topic);
            Definitions prepared = prepare(file, Optional.empty());
            FileSender.send(input, file.events(), deployment.settings(), deployment.progress());
            Map<Integer, Long> ends = topics.latestOffsets(topic);
            return new BoundedJob(
                deployment.submit(jobJar, prepared, RunMode.untilCaughtUp(asOf), null, parallelism),
                ends);
          }
        });
  }

  /** Records in the pipeline's history how far a finished bounded job has read. */
  public void recordEnd(BoundedJob finished) {
    histories()
        .change(
            deployment.pipeline(),
            history -> history.reaching(finished.endOffsets(), Segment.End.UNKNOWN));
  }

  /**
   * Starts a job under the pipeline's lock, and stops the published views that the start outdates.
   */
  private <T> T underLock(Callable<T> start) throws Exception {
    try (PipelineLock unused = deployment.lock()) {
      deployment.requireStopped();
      History before = histories().of(deployment.pipeline());
      T job = start.call();
      deployment.publications().stopOutdated(before);
      return job;
    }
  }

  private Definitions prepare(Definitions file, Optional<Savepoint> state) {
    return new Preparation(deployment.store(), options).prepare(file, state);
  }

  /**
   * Checks that the file can continue from the state, and reports what changes. It is easy to run
   * two unrelated files under one pipeline name, and the second must not wipe the first's rows. So
   * a file that looks unrelated is refused, unless the user named the state explicitly.
   */
  private void checkRestore(
      Savepoint state, Definitions definitions, boolean explicit, Consumer<UpgradePlan> onChanges) {
    UpgradePlan plan =
        UpgradePlan.between(
            state.manifest(),
            Preparation.continuing(
                    definitions,
                    Optional.of(InheritedState.keptIn(deployment.store(), state.manifest())),
                    StartOptions.DEFAULT)
                .manifest());
    if (!plan.refusals().isEmpty()) {
      throw new FootfallException(
          String.join(" ", plan.refusals()) + " Or give up the saved state with --fresh.");
    }
    if (!explicit && !plan.droppedViews().isEmpty()) {
      throw new FootfallException(
          "Pipeline '%s' last ran with views that this file lacks: %s. To drop them and their rows, use `footfall upgrade`; to keep them, SET another 'pipeline.name'."
              .formatted(definitions.pipeline(), String.join(", ", plan.droppedViews())));
    }
    String topic = state.manifest().topic();
    if (!explicit
        && !topic.equals(definitions.events().topic())
        && plan.changes().stream().anyMatch(change -> change.kind() == UpgradePlan.Kind.DROPPED)) {
      throw new FootfallException(
          "Pipeline '%s' last read the topic %s, and had features that this file lacks. To move it and keep its history, use `footfall upgrade`; for a pipeline of its own, SET another 'pipeline.name'."
              .formatted(definitions.pipeline(), topic));
    }
    deployment.progress().accept("Resuming from " + state.location());
    if (plan.changes().stream().anyMatch(change -> change.kind() != UpgradePlan.Kind.KEPT)) {
      onChanges.accept(plan);
    }
  }

  private void warnOfOtherTopic(String topic) {
    Optional<String> last =
        deployment.store().catalog().manifest(deployment.pipeline()).map(Manifest::topic);
    if (last.isPresent() && !last.get().equals(topic)) {
      deployment
          .progress()
          .accept(
              "Warning: pipeline '%s' last read the topic '%s'. This file's views replace its rows; its events stay."
                  .formatted(deployment.pipeline(), last.get()));
    }
  }

  private Histories histories() {
    return deployment.store().catalog().histories();
  }
}
