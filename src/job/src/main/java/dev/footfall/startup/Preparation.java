package dev.footfall.startup;

import dev.footfall.FootfallException;
import dev.footfall.admin.Installer;
import dev.footfall.admin.JoinsToUsers;
import dev.footfall.cluster.Savepoint;
import dev.footfall.feature.Definitions;
import dev.footfall.feature.View;
import dev.footfall.mirror.MirrorCheck;
import dev.footfall.pipeline.topic.ErasureTopic;
import dev.footfall.pipeline.topic.Topics;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.Manifest;
import dev.footfall.schema.UpgradePlan;
import dev.footfall.schema.UserField;
import dev.footfall.sql.DefinitionCompiler;
import dev.footfall.store.Store;
import dev.footfall.store.meta.Completeness;
import dev.footfall.store.meta.Erasure;
import dev.footfall.store.meta.Erasures;
import dev.footfall.store.meta.Heartbeat;
import dev.footfall.store.meta.History;
import dev.footfall.store.meta.HistoryExtent;
import dev.footfall.store.meta.Offsets;
import dev.footfall.store.meta.Segment;
import dev.footfall.store.meta.StoredPipeline;
import dev.footfall.store.meta.TableKey;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Prepares the topics, the tables and the pipeline's history for a job that is about to start, and
 * refuses a start that would lose data or count events twice.
 */
public record Preparation(Store store, StartOptions options) {
  private static final Logger LOG = LoggerFactory.getLogger(Preparation.class);

  /**
   * Returns the file's definitions with the state names that the pipeline already uses, so that the
   * new job finds its state. Throws if a view to be rebuilt is not in the file.
   *
   * @param before the definitions that the pipeline last ran, if it has run
   */
  public static Definitions continuing(
      Definitions file, Optional<Manifest> before, StartOptions options) {
    options.rebuilt().forEach(file::view);
    return before
        .map(DefinitionCompiler::completed)
        .map(
            old ->
                file.continuing(old.with(old.tables(), old.names().rebuilding(options.rebuilt()))))
        .orElse(file);
  }

  /**
   * Makes the checks that are possible while the old job is still running, and returns the upgrade
   * plan. Creates any missing topics, and changes nothing else.
   */
  public UpgradePlan preview(Definitions file, Manifest before) {
    return preview(file, before, HistoryPlanner::preview, true);
  }

  /**
   * Makes the checks of {@link #prepare} for a start that nothing will roll back, and returns the
   * upgrade plan.
   *
   * @param state the state to start from. If it has no offsets, the last heartbeats supply them
   * @param create whether to create any missing topics and tables, which proves that the job may,
   *     and does not affect a running job
   */
  public UpgradePlan preflight(Definitions file, Savepoint state, boolean create) {
    UpgradePlan plan = preview(file, state.manifest(), planner -> planner.resuming(state), create);
    if (create) {
      new Installer(store).createTables(file, Set.of());
    } else {
      new Installer(store).checkTables(file);
    }
    return plan;
  }

  /**
   * Throws if the mirror's settings are wrong. {@link #prepare} does not, because nothing about the
   * mirror may stop a failed upgrade from going back.
   */
  public Preparation checkMirror(Definitions file) {
    MirrorCheck.require(store, file.views().stream().map(View::name).toList());
    return this;
  }

  private UpgradePlan preview(
      Definitions file,
      Manifest before,
      Function<HistoryPlanner, HistoryChange> start,
      boolean create) {
    checkMirror(file);
    Definitions definitions =
        continuing(file, Optional.of(InheritedState.keptIn(store, before)), options);
    UpgradePlan plan = UpgradePlan.between(before, definitions.manifest()).requireSafe();
    try (Topics topics = new Topics(store.settings())) {
      for (EventTable table : definitions.tables()) {
        if (create) {
          topics.ensure(table);
        }
        ErasureTopic.of(table.subscription(), store.settings(), Preparation::throwUnlessRefusal)
            .forEach(ErasureTopic::checkReadable);
      }
      var unused =
          check(definitions, planTables(definitions, topics, start), Optional.of(before), true);
    }
    return plan;
  }

  /**
   * Creates any missing topics and tables, registers the pipeline as the owner of its qualifiers,
   * and records where the job starts.
   *
   * @param state the state from which the job will be restored, if any
   * @return the definitions to submit, with the state names that the pipeline already uses
   */
  public Definitions prepare(Definitions file, Optional<Savepoint> state) {
    String pipeline = file.pipeline();
    Optional<Manifest> before =
        state.map(Savepoint::manifest).or(() -> store.catalog().manifest(pipeline));
    Definitions definitions =
        continuing(file, before.map(old -> InheritedState.keptIn(store, old)), options);
    state.ifPresent(
        saved -> UpgradePlan.between(saved.manifest(), definitions.manifest()).requireSafe());
    try (Topics topics = new Topics(store.settings())) {
      definitions.tables().forEach(topics::ensure);
      new Installer(store).createTables(definitions, Set.of());
      definitions.tables().forEach(this::shareErasures);
      definitions.tables().forEach(new JoinsToUsers(store)::record);
      if (store.catalog().pipeline(pipeline).map(StoredPipeline::guest).isPresent()) {
        new Installer(store).install(definitions);
        return definitions;
      }
      List<HistoryChange> changes =
          check(
              definitions,
              planTables(
                  definitions,
                  topics,
                  planner -> state.map(planner::resuming).orElseGet(planner::fresh)),
              before,
              state.isPresent());
      // Record the history before installing the new definitions. Layout 1 has no stored history,
      // so its history is derived from the definitions that are installed.
      for (int i = 0; i < changes.size(); i++) {
        new Installer(store).installEvents(definitions.tables().get(i));
        changes.get(i).record(store, definitions.tables().get(i));
      }
      closeDroppedTables(definitions);
    }
    // Drop the views that the file lacks. This also applies when the job starts from an older
    // savepoint, or without state.
    Set<String> dropped = new TreeSet<>(store.catalog().revisions(pipeline).keySet());
    definitions.views().forEach(view -> dropped.remove(view.name()));
    new Installer(store).install(definitions, List.copyOf(dropped), null);
    return definitions;
  }

  /**
   * Exchanges erasures with the other namespaces that read the topic. If any user has been erased,
   * also records which of this table's fields name users.
   */
  private void shareErasures(EventTable table) {
    Consumer<FootfallException> warn =
        failure -> {
          throwUnlessRefusal(failure);
          LOG.warn(
              "Erasures are not shared with other namespaces that read {}. {}",
              table.topic(),
              failure.getMessage());
        };
    ErasureTopic.of(table.subscription(), store.settings(), warn)
        .forEach(topic -> topic.exchange(store.erasures()));
    Erasures erasures = store.erasures().read();
    if (!erasures.instants().isEmpty() && !erasures.fields().containsAll(UserField.of(table))) {
      store.erasures().append(Erasure.ofFields(UserField.of(table)));
    }
  }

  /** A pipeline must be able to run on a Kafka cluster that denies access to the erasure topic. */
  private static void throwUnlessRefusal(FootfallException failure) {
    if (!ErasureTopic.isRefusal(failure)) {
      throw failure;
    }
  }

  private List<HistoryChange> planTables(
      Definitions definitions, Topics topics, Function<HistoryPlanner, HistoryChange> start) {
    List<HistoryChange> changes =
        definitions.tables().stream()
            .map(
                table ->
                    start.apply(
                        new HistoryPlanner(
                            store,
                            topics,
                            table,
                            new TableKey(definitions.pipeline(), definitions.idOf(table)),
                            options)))
            .toList();
    List<History> installed = store.catalog().histories().of(definitions.pipeline());
    new SharedTopics(definitions.tables(), changes, options)
        .check(
            installed.stream()
                .filter(history -> !definitions.tableIds().contains(history.table()))
                .toList());
    return changes;
  }

  /**
   * Ends the histories of the tables that the file lacks, whose heartbeats would make the pipeline
   * look stale.
   */
  private void closeDroppedTables(Definitions definitions) {
    String pipeline = definitions.pipeline();
    Predicate<Heartbeat> dropped = beat -> !definitions.tableIds().contains(beat.table());
    store.catalog().heartbeats(pipeline).stream()
        .filter(dropped)
        .collect(Collectors.groupingBy(Heartbeat::table))
        .forEach(
            (table, beats) ->
                store
                    .catalog()
                    .histories()
                    .change(
                        new TableKey(pipeline, table),
                        history -> history.reaching(Offsets.of(beats), Segment.End.UNKNOWN)));
    store.catalog().forgetHeartbeats(pipeline, dropped);
  }

  private List<HistoryChange> check(
      Definitions definitions,
      List<HistoryChange> changes,
      Optional<Manifest> before,
      boolean keepsState) {
    if (!store.catalog().installed()) {
      return changes;
    }
    LossCheck check = new LossCheck(store, definitions, options);
    before.ifPresent(
        manifest ->
            check.requireRebuildable(manifest, keepsState, expiry(manifest, changes, keepsState)));
    List<HistoryChange> checked = new ArrayList<>();
    for (EventTable table : definitions.tables()) {
      HistoryChange change = changes.get(checked.size());
      boolean hasRun =
          before.flatMap(manifest -> manifest.table(definitions.idOf(table))).isPresent();
      HistoryChange readable =
          check.requireReadable(table, change, hasRun && change.setAside() == null);
      check.requireReplayable(table, readable);
      // A version that is read twice still counts once.
      if (!table.keyed()) {
        OverlapCheck overlap = new OverlapCheck(store, table, options);
        overlap.requireNoMirror(readable);
        overlap.requireMatchingBackfill(readable);
      }
      checked.add(readable);
    }
    return checked;
  }

  /**
   * Returns, for each of the old tables, what has expired of the events from which its state could
   * be built again.
   */
  private Map<Integer, Completeness> expiry(
      Manifest before, List<HistoryChange> changes, boolean keepsState) {
    Duration ttl = store.eventTtl();
    Map<Integer, Completeness> byTable = new HashMap<>();
    for (HistoryChange change : changes) {
      History history = Objects.requireNonNullElse(change.setAside(), change.past());
      byTable.put(
          history.table(),
          Completeness.ofExpiry(
              history,
              keepsState || change.setAside() != null
                  ? HistoryExtent.all(history)
                  : change.stored(),
              ttl));
    }
    byTable.keySet().removeIf(id -> before.table(id).isEmpty());
    for (Manifest.Table table : before.tables()) {
      byTable.computeIfAbsent(
          table.id(),
          id -> {
            History dropped = store.catalog().histories().of(new TableKey(before.pipeline(), id));
            return Completeness.ofExpiry(dropped, HistoryExtent.all(dropped), ttl);
          });
    }
    return byTable;
  }
}
