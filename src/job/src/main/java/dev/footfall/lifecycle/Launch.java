package dev.footfall.lifecycle;

import dev.footfall.FootfallException;
import dev.footfall.admin.PipelineLock;
import dev.footfall.batch.TableInput;
import dev.footfall.cluster.ClusterJob;
import dev.footfall.cluster.Savepoint;
import dev.footfall.feature.Definitions;
import dev.footfall.pipeline.runtime.RunMode;
import dev.footfall.pipeline.topic.TableTopics;
import dev.footfall.pipeline.topic.Topics;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.Manifest;
import dev.footfall.schema.Subscription;
import dev.footfall.schema.UpgradePlan;
import dev.footfall.startup.InheritedState;
import dev.footfall.startup.Preparation;
import dev.footfall.startup.StartOptions;
import dev.footfall.store.meta.Histories;
import dev.footfall.store.meta.History;
import dev.footfall.store.meta.Segment;
import dev.footfall.store.meta.TableKey;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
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
  /** A job that ends once it has read each table up to its {@code endOffsets}. */
  public record BoundedJob(ClusterJob job, Map<TableKey, Map<Integer, Long>> endOffsets) {}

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
   * Sends the inputs to their topics, and submits a job without state that reads every topic to its
   * end. Call {@link #recordEnd} when the job has finished.
   *
   * @param append whether the topics may already hold records
   * @param asOf the as-of time of the final values, or null for just after the last event
   */
  public BoundedJob bounded(
      Definitions file, List<TableInput> inputs, boolean append, @Nullable Long asOf)
      throws Exception {
    return underLock(
        () -> {
          try (Topics topics = new Topics(deployment.settings())) {
            for (EventTable table : file.tables()) {
              for (String topic : topics.named(table.subscription())) {
                if (!append && topics.holdsRecords(topic)) {
                  throw new FootfallException(
                      "The topic '"
                          + topic
                          + "' already holds records. To count them too, add --append.");
                }
              }
            }
            warnOfOtherTopic(file);
            Definitions prepared = prepare(file, Optional.empty());
            FileSender.send(inputs, topics, deployment.progress());
            Map<TableKey, Map<Integer, Long>> ends = new HashMap<>();
            for (EventTable table : prepared.tables()) {
              TableKey key = new TableKey(prepared.pipeline(), prepared.idOf(table));
              ends.put(key, TableTopics.of(topics, table, histories().of(key)).latestOffsets());
            }
            return new BoundedJob(
                deployment.submit(jobJar, prepared, RunMode.untilCaughtUp(asOf), null, parallelism),
                ends);
          }
        });
  }

  /** Records in the pipeline's history how far a finished bounded job has read. */
  public void recordEnd(BoundedJob finished) {
    finished
        .endOffsets()
        .forEach(
            (table, ends) ->
                histories().change(table, history -> history.reaching(ends, Segment.End.UNKNOWN)));
  }

  /**
   * Starts a job under the pipeline's lock, and stops the published views that the start outdates.
   */
  private <T> T underLock(Callable<T> start) throws Exception {
    try (PipelineLock unused = deployment.lock()) {
      deployment.requireStopped();
      List<History> before = histories().of(deployment.pipeline());
      T job = start.call();
      deployment.publications().stopOutdated(before);
      return job;
    }
  }

  private Definitions prepare(Definitions file, Optional<Savepoint> state) {
    return new Preparation(deployment.store(), options).checkMirror(file).prepare(file, state);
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
    String topic = String.join(", ", state.manifest().topics());
    if (!explicit
        && !sharesTopic(state.manifest(), definitions)
        && plan.changes().stream().anyMatch(change -> change.kind() == UpgradePlan.Kind.DROPPED)) {
      throw new FootfallException(
          "Pipeline '%s' last read the topic %s, and had features that this file lacks. To move it and keep its history, use `footfall upgrade`; for a pipeline of its own, SET another 'pipeline.name'."
              .formatted(definitions.pipeline(), topic));
    }
    deployment.progress().accept("Resuming from " + state.location());
    if (!plan.keepsAll()) {
      onChanges.accept(plan);
    }
  }

  private static boolean sharesTopic(Manifest old, Definitions file) {
    return old.topics().stream()
        .anyMatch(
            topic ->
                file.tables().stream()
                    .anyMatch(table -> Subscription.overlap(topic, table.topic())));
  }

  private void warnOfOtherTopic(Definitions file) {
    deployment
        .store()
        .catalog()
        .manifest(deployment.pipeline())
        .filter(last -> !sharesTopic(last, file))
        .ifPresent(
            last ->
                deployment
                    .progress()
                    .accept(
                        "Warning: pipeline '%s' last read the topic '%s'. This file's views replace its rows; its events stay."
                            .formatted(deployment.pipeline(), String.join(", ", last.topics()))));
  }

  private Histories histories() {
    return deployment.store().catalog().histories();
  }
}
