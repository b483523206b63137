package dev.footfall.lifecycle;

import dev.footfall.FootfallException;
import dev.footfall.admin.Installer;
import dev.footfall.admin.PipelineLock;
import dev.footfall.cluster.ClusterJob;
import dev.footfall.cluster.FlinkCluster;
import dev.footfall.cluster.Savepoint;
import dev.footfall.config.Settings;
import dev.footfall.feature.Definitions;
import dev.footfall.pipeline.runtime.RunMode;
import dev.footfall.pipeline.topic.TableTopics;
import dev.footfall.pipeline.topic.Topics;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.Manifest;
import dev.footfall.schema.UpgradePlan;
import dev.footfall.startup.InheritedState;
import dev.footfall.startup.LossCheck;
import dev.footfall.startup.Preparation;
import dev.footfall.startup.StartOptions;
import dev.footfall.store.Store;
import dev.footfall.store.hbase.KeyRange;
import dev.footfall.store.meta.Completeness;
import dev.footfall.store.meta.Heartbeat;
import dev.footfall.store.meta.History;
import dev.footfall.store.meta.HistoryExtent;
import dev.footfall.store.meta.StoredPipeline;
import dev.footfall.store.meta.StoredStream;
import dev.footfall.store.meta.TableKey;
import dev.footfall.writer.RowCleaner;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.flink.api.common.JobStatus;
import org.jspecify.annotations.Nullable;

/**
 * Publishes and unpublishes views from the SQL client. A published view runs as a separate pipeline
 * with its own job, called a guest. It reads the events of a host pipeline, and leaves storing
 * those events to the host.
 */
public record Publications(
    FlinkCluster flink, Store store, Settings settings, Consumer<String> progress) {
  private static final String PREFIX = "sql-";
  private static final int ROWS_PER_PAGE = 1_000;

  /**
   * One published view.
   *
   * @param state {@code FILLING}, {@code STOPPED}, or its job's status
   */
  public record Publication(
      StoredPipeline.Guest guest,
      String pipeline,
      String table,
      String state,
      @Nullable String job) {}

  /** Returns the name of the guest pipeline that runs a published view. */
  public static String pipelineOf(String view) {
    return PREFIX + view;
  }

  /**
   * Starts or replaces the view's job, and returns once the job has completed a checkpoint. If a
   * view's first start fails, its cells and its record are removed again.
   */
  public Publication publish(Definitions view, StoredPipeline.Guest guest, Path jobJar)
      throws Exception {
    try (PipelineLock unused = PipelineLock.acquire(store, view.pipeline(), progress)) {
      return replace(view, guest, jobJar);
    }
  }

  private Publication replace(Definitions view, StoredPipeline.Guest guest, Path jobJar)
      throws Exception {
    Deployment deployment = deployment(view.pipeline());
    Optional<StoredPipeline> before = store.catalog().pipeline(view.pipeline());
    Definitions definitions =
        Preparation.continuing(
            view,
            before.map(stored -> InheritedState.keptIn(store, stored.manifest())),
            StartOptions.DEFAULT);
    before.ifPresent(stored -> refuseOtherUse(stored, definitions));
    if (before.isEmpty()) {
      deployment.requireStopped();
    }
    new Installer(store).createTables(definitions, Set.of());
    Optional<Manifest> installed = before.map(StoredPipeline::manifest);
    installed
        .filter(manifest -> !isCompatible(manifest, definitions))
        .ifPresent(manifest -> requireRebuildable(manifest, definitions, guest));
    stopJob(deployment);
    // Do not restore the state of a view that was unpublished, because its cells have been deleted.
    Optional<Savepoint> state =
        before.flatMap(unused -> resumable(deployment, definitions, guest.host()));
    installed
        .filter(manifest -> state.isEmpty())
        .ifPresent(manifest -> requireRebuildable(manifest, definitions, guest));
    new Installer(store).install(definitions, List.of(), guest);
    store
        .catalog()
        .forgetHeartbeats(view.pipeline(), beat -> !definitions.tableIds().contains(beat.table()));
    start(deployment, definitions, state, jobJar, before.isEmpty());
    return describe(find(guest.view()));
  }

  public List<Publication> list() {
    return guests().stream().map(this::describe).toList();
  }

  /** Stops the view's job, deletes its cells, and returns its savepoint if it has one. */
  public Optional<String> unpublish(String view) {
    StoredPipeline guest = find(view);
    try (PipelineLock unused = PipelineLock.acquire(store, guest.name(), progress)) {
      Optional<String> state = release(guest);
      forget(guest);
      return state;
    }
  }

  /**
   * Stops a pipeline's published views if the events that they count have changed: the pipeline has
   * moved to another topic, has gained a backfill, or parses times, ids or numbers differently.
   * Readers then see that those views are stale.
   *
   * @param before the pipeline's histories before its job was started
   */
  void stopOutdated(List<History> before) {
    for (History old : before) {
      Manifest host = store.catalog().requirePipeline(old.pipeline()).manifest();
      History after = store.catalog().histories().of(old.key());
      if (host.table(old.table()).isEmpty()
          || !HistoryExtent.all(old).equals(HistoryExtent.all(after))
          || parsingChanged(old, after)) {
        stopReaders(old);
      }
    }
  }

  private void stopReaders(History table) {
    String topic = table.current().map(StoredStream::topic).orElse("");
    for (StoredPipeline guest : guests()) {
      StoredPipeline.Guest view = Objects.requireNonNull(guest.guest());
      if (view.host().equals(table.pipeline()) && guest.manifest().topics().contains(topic)) {
        stopJob(deployment(guest.name()));

        progress.accept(
            "The published view "
                + view.view()
                + " is stopped, since its events have changed. Publish it again.");
      }
    }
  }

  private static boolean parsingChanged(History before, History after) {
    Function<History, Optional<List<Object>>> parsing =
        history ->
            history
                .current()
                .flatMap(
                    stream ->
                        Optional.ofNullable(stream.parsingRules())
                            .map(
                                rules ->
                                    List.of(
                                        stream.topic(),
                                        rules.options(),
                                        rules.zone(),
                                        rules.user(),
                                        rules.id())));
    return parsing.apply(before).isPresent() && !parsing.apply(before).equals(parsing.apply(after));
  }

  /**
   * Throws if dropping the view's state would lose values. A view that starts without state is
   * rebuilt from the stored events, and some of those may have expired.
   */
  private void requireRebuildable(
      Manifest before, Definitions definitions, StoredPipeline.Guest guest) {
    Map<Integer, Completeness> stored = new HashMap<>();
    for (History history : store.catalog().histories().of(guest.host())) {
      before.tables().stream()
          .filter(
              table ->
                  history.streams().stream()
                      .anyMatch(stream -> stream.topic().equals(table.topic())))
          .forEach(
              table ->
                  stored.put(
                      table.id(),
                      Completeness.ofExpiry(
                          history, HistoryExtent.all(history), store.eventTtl())));
    }
    List<String> lost =
        new LossCheck(store, definitions, StartOptions.DEFAULT)
            .unrebuildable(before, false, stored);
    if (!lost.isEmpty()) {
      throw new FootfallException(
          "This would drop the state of %s, whose oldest events have outlived their TTL. Publish the new features as another view, or give that state up with CALL sys.unpublish('%s')."
              .formatted(String.join(", ", lost), guest.view()));
    }
  }

  List<StoredPipeline> guests() {
    return store.catalog().pipelines().stream()
        .filter(pipeline -> pipeline.guest() != null)
        .toList();
  }

  /**
   * Stops the guest's job, frees its qualifiers, and returns its latest state. Calling this twice
   * is harmless.
   */
  Optional<String> release(StoredPipeline guest) {
    Deployment deployment = deployment(guest.name());
    stopJob(deployment);
    new Installer(store).release(guest);
    return latestState(deployment);
  }

  /** Deletes the cells of a pipeline that has been released, and then its record. */
  void forget(StoredPipeline guest) {
    RowCleaner cleaner = new RowCleaner(store, guest.name(), table(guest));
    for (KeyRange rest = KeyRange.ALL; rest != null; ) {
      rest = cleaner.next(rest, ROWS_PER_PAGE).rest();
    }
    new Installer(store).forget(guest.name());
  }

  static String table(StoredPipeline guest) {
    return guest.manifest().views().get(0).name();
  }

  private static void stopJob(Deployment deployment) {
    Optional<ClusterJob> job = deployment.running();
    if (job.isPresent() && job.get().allTasksRun()) {
      deployment.stop(job.get(), Deployment.Stopping.DEFAULT);
    } else {
      job.ifPresent(ClusterJob::cancel);
    }
  }

  private void start(
      Deployment deployment,
      Definitions definitions,
      Optional<Savepoint> state,
      Path jobJar,
      boolean first)
      throws Exception {
    try {
      ClusterJob job =
          deployment.submit(
              jobJar,
              definitions,
              RunMode.STREAMING,
              state.map(Savepoint::location).orElse(null),
              null);
      job.awaitRunning();
      job.awaitCheckpoint();
    } catch (FootfallException failure) {
      deployment.running().ifPresent(ClusterJob::cancel);
      if (first) {
        store
            .catalog()
            .pipeline(definitions.pipeline())
            .ifPresent(
                guest -> {
                  new Installer(store).release(guest);
                  forget(guest);
                });
      }
      throw failure;
    }
  }

  /**
   * Returns the saved state if the view can resume from it: the state must be compatible with the
   * view, and Kafka must still have every later record.
   */
  private Optional<Savepoint> resumable(
      Deployment deployment, Definitions definitions, String host) {
    try (Topics topics = new Topics(settings)) {
      for (EventTable table : definitions.tables()) {
        List<Heartbeat> heartbeats =
            store
                .catalog()
                .heartbeats(new TableKey(definitions.pipeline(), definitions.idOf(table)));
        Map<Integer, Long> earliest =
            TableTopics.of(topics, table, store.catalog().histories().of(host, table))
                .earliestOffsets();
        if (heartbeats.isEmpty()
            || heartbeats.stream()
                .anyMatch(
                    heartbeat ->
                        heartbeat.offset() < earliest.getOrDefault(heartbeat.partition(), 0L))) {
          return Optional.empty();
        }
      }
    }
    try {
      return latestState(deployment)
          .map(deployment::describe)
          .filter(saved -> isCompatible(saved.manifest(), definitions));
    } catch (FootfallException gone) {
      progress.accept(gone.getMessage());
      return Optional.empty();
    }
  }

  /**
   * Returns whether the view can use the state as it is. State that lacks an aggregate is no use:
   * filling it needs the stored events up to the state's offsets, which the host may not have
   * reached.
   */
  private static boolean isCompatible(Manifest state, Definitions definitions) {
    UpgradePlan plan = UpgradePlan.between(state, definitions.manifest());
    return plan.refusals().isEmpty()
        && plan.droppedViews().isEmpty()
        && plan.changes().stream().noneMatch(UpgradePlan.Change::filled);
  }

  private Optional<String> latestState(Deployment deployment) {
    try {
      return deployment.latestState();
    } catch (FootfallException lost) {
      progress.accept(lost.getMessage());
      return Optional.empty();
    }
  }

  private static void refuseOtherUse(StoredPipeline stored, Definitions definitions) {
    if (stored.guest() == null) {
      throw new FootfallException(
          "There is a pipeline '" + stored.name() + "' already. Give the view another name.");
    } else if (!table(stored).equals(definitions.views().get(0).name())) {
      throw new FootfallException(
          "The view is published to %s. Unpublish it before you publish it elsewhere."
              .formatted(table(stored)));
    }
  }

  private StoredPipeline find(String view) {
    return store
        .catalog()
        .pipeline(pipelineOf(view))
        .filter(pipeline -> pipeline.guest() != null)
        .orElseThrow(
            () ->
                new FootfallException(
                    "No view '"
                        + view
                        + "' is published. CALL sys.published() lists those that are."));
  }

  private Publication describe(StoredPipeline stored) {
    Optional<ClusterJob> job = deployment(stored.name()).running();
    String state = job.map(it -> it.status().name()).orElse("STOPPED");
    boolean filling =
        state.equals(JobStatus.RUNNING.name())
            && store.catalog().isFilling(stored.name(), table(stored));
    return new Publication(
        Objects.requireNonNull(stored.guest()),
        stored.name(),
        table(stored),
        filling ? "FILLING" : state,
        job.map(it -> it.id().toHexString()).orElse(null));
  }

  private Deployment deployment(String pipeline) {
    return new Deployment(flink, store, settings, pipeline, progress);
  }
}
