package dev.footfall.lifecycle;

import dev.footfall.FootfallException;
import dev.footfall.admin.Installer;
import dev.footfall.admin.Remnant;
import dev.footfall.cluster.ClusterJob;
import dev.footfall.cluster.FlinkCluster;
import dev.footfall.config.Settings;
import dev.footfall.erasure.Eraser;
import dev.footfall.job.FootfallJob;
import dev.footfall.mirror.admin.MirrorRemoval;
import dev.footfall.pipeline.topic.ErasureTopic;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.Subscription;
import dev.footfall.serving.log.RequestLogTopic;
import dev.footfall.store.Store;
import dev.footfall.store.meta.StoredPipeline;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Runs {@code footfall erase}. {@link Eraser} removes the users from HBase. This class adds the
 * steps that involve other systems: it waits for the running jobs, and shares the erasure with
 * other namespaces through Kafka.
 *
 * @param users the ids as they were typed
 */
public record UserErasure(Store store, List<String> users, Consumer<String> progress) {
  /**
   * Erases the users. Throws at the end if views under other keys may still hold an id, with a
   * message that says how to rebuild them.
   *
   * @param confirm receives the ids in their stored form before anything changes, and throws to
   *     cancel the erasure
   * @param onErased receives what was removed from HBase
   */
  public void run(
      FlinkCluster flink,
      Settings settings,
      Consumer<Set<String>> confirm,
      Consumer<Eraser.Outcome> onErased)
      throws InterruptedException {
    store.catalog().requireInstalled();
    Eraser eraser = new Eraser(store, users);
    confirm.accept(eraser.users());
    List<StoredPipeline> pipelines = store.catalog().pipelines();
    Map<String, ClusterJob> jobs = new HashMap<>();
    pipelines.forEach(
        pipeline ->
            flink
                .find(FootfallJob.name(pipeline.name()))
                .ifPresent(job -> jobs.put(pipeline.name(), job)));
    List<String> topics =
        pipelines.stream()
            .flatMap(pipeline -> pipeline.manifest().topics().stream())
            .distinct()
            .toList();
    Set<String> warned = new HashSet<>();
    // Exchange first, because other namespaces may know of more fields that name users.
    topics.forEach(topic -> exchange(topic, settings, warned));
    Eraser.Outcome outcome;
    try {
      outcome = eraser.run(new RunningJobs(jobs, progress));
    } catch (FootfallException failure) {
      throw new FootfallException(
          "The erasure is not finished; run it again. " + failure.getMessage(), failure);
    }
    onErased.accept(outcome);
    List<String> mirrors = removeFromMirrors();
    topics.forEach(topic -> exchange(topic, settings, warned));
    progress.accept("Kafka's log and old savepoints are unchanged; see docs/guides/operations.md.");
    boolean servesRequests =
        pipelines.stream().anyMatch(pipeline -> !pipeline.manifest().requestViews().isEmpty());
    // A dropped request view may have left a log, but that is not worth another wait for Kafka.
    if (servesRequests || warned.isEmpty()) {
      new RequestLogTopic(settings).afterErasure(servesRequests).ifPresent(progress);
    }
    requireFinished(outcome.remnants(), outcome.unsearched(), pipelines, mirrors);
  }

  /**
   * Completes an erasure that was waiting for views to be rebuilt. Throws if some still need it.
   */
  public void finish() {
    store.catalog().requireInstalled();
    List<Remnant> remnants = new Eraser(store, users).finish();
    requireFinished(remnants, Map.of(), store.catalog().pipelines(), removeFromMirrors());
  }

  /**
   * Learns of the erasures of other namespaces before a backfill, which may be the first thing that
   * happens in a new namespace. A backfill does not otherwise need Kafka, so a failure is only a
   * warning.
   */
  public static void importFromTopic(
      Store store, EventTable table, Settings settings, Consumer<String> progress) {
    new Installer(store).installEvents(table);
    String warning =
        "Warning: the events of users who were erased in another namespace will be stored. ";
    ErasureTopic.of(
            table.subscription(),
            settings,
            failure -> progress.accept(warning + failure.getMessage()))
        .forEach(topic -> topic.exchange(store.erasures()));
  }

  /**
   * Exchanges erasures with Kafka. A failure is only a warning, given once for each topic, because
   * the erasure holds in this namespace regardless, and every start of a job tries again.
   */
  private void exchange(String topic, Settings settings, Set<String> warned) {
    Consumer<FootfallException> warn =
        failure -> {
          if (warned.add(topic)) {
            progress.accept(
                "Warning: a pipeline that reads %s in another namespace would bring the user back. %s Then run this again."
                    .formatted(topic, failure.getMessage()));
          }
        };
    ErasureTopic.of(new Subscription(topic), settings, warn)
        .forEach(each -> each.exchange(store.erasures()));
  }

  /** Returns the failures. */
  private List<String> removeFromMirrors() {
    if (store.catalog().mirrors().all().isEmpty()) {
      return List.of();
    }
    progress.accept("Removing the erased rows from Redis.");
    return new MirrorRemoval(store).removeErased();
  }

  private static void requireFinished(
      List<Remnant> remnants,
      Map<String, String> unsearched,
      List<StoredPipeline> pipelines,
      List<String> mirrors) {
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
                "  Fix what kept the views of the pipeline '%s' from being searched: %s"
                    .formatted(pipeline, reason)));
    String again = "run `footfall erase` again" + (unsearched.isEmpty() ? " with --finish" : "");
    List<String> problems = new ArrayList<>();
    if (!steps.isEmpty()) {
      problems.add(
          "views under other keys may still hold the id. Do this, and then %s:\n%s"
              .formatted(again, String.join("\n", steps)));
    }
    if (!mirrors.isEmpty()) {
      problems.add(
          "Redis may still hold erased rows, though no reader gets them. Make it reachable with the footfall.mirror settings, and then %s. If it is gone for good, run `footfall mirror --drop VIEW --gone`.\n  %s"
              .formatted(again, String.join("\n  ", mirrors)));
    }
    if (!problems.isEmpty()) {
      throw new FootfallException(
          "The erasure is not finished: " + String.join("\nAlso, ", problems));
    }
  }
}
