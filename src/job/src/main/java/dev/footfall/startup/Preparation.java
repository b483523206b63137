package dev.footfall.startup;

import dev.footfall.FootfallException;
import dev.footfall.admin.Installer;
import dev.footfall.cluster.Savepoint;
import dev.footfall.config.Settings;
import dev.footfall.feature.Definitions;
import dev.footfall.pipeline.topic.ErasureTopic;
import dev.footfall.pipeline.topic.Topics;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.Manifest;
import dev.footfall.schema.UpgradePlan;
import dev.footfall.schema.UserField;
import dev.footfall.sql.DefinitionCompiler;
import dev.footfall.store.Store;
import dev.footfall.store.meta.Erasure;
import dev.footfall.store.meta.Erasures;
import dev.footfall.store.meta.History;
import dev.footfall.store.meta.HistoryExtent;
import dev.footfall.store.meta.StoredPipeline;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Readies the topics, the tables and the pipeline's history for a job, once nothing speaks against
 * its start.
 */
public record Preparation(Store store, Settings settings, StartOptions options) {
  private static final Logger LOG = LoggerFactory.getLogger(Preparation.class);

  /** The file as the next definitions of a pipeline that last ran these. */
  public static Definitions continuing(
      Definitions file, Optional<Manifest> before, StartOptions options) {
    options.rebuilt().forEach(file::view);
    return before
        .map(
            outline ->
                file.continuing(
                    DefinitionCompiler.stateNames(outline).rebuilding(options.rebuilt())))
        .orElse(file);
  }

  /**
   * Makes the checks that can be made while the old job runs. Creates the topics, and changes
   * nothing else.
   */
  public UpgradePlan preview(Definitions file, Manifest before) {
    Definitions definitions = continuing(file, Optional.of(before), options);
    UpgradePlan plan = UpgradePlan.between(before, definitions.manifest()).requireSafe();
    try (Topics topics = new Topics(settings)) {
      topics.ensure(definitions.events());
      new ErasureTopic(definitions.events().topic(), settings, Preparation::throwUnlessRefusal)
          .checkReadable();
      var unused =
          check(
              definitions,
              new HistoryPlanner(store, topics, settings, definitions, options).preview(),
              Optional.of(before),
              true);
    }
    return plan;
  }

  /**
   * Creates the topics and tables that are missing, claims the pipeline's qualifiers, and records
   * where it starts.
   *
   * @param state what the job will be restored from
   * @return the definitions to submit, whose state has the names that the pipeline knows it by
   */
  public Definitions prepare(Definitions file, Optional<Savepoint> state) {
    String pipeline = file.pipeline();
    Optional<Manifest> before =
        state
            .map(Savepoint::outline)
            .or(() -> store.catalog().pipeline(pipeline).map(StoredPipeline::outline));
    Definitions definitions = continuing(file, before, options);
    state.ifPresent(
        saved -> UpgradePlan.between(saved.outline(), definitions.manifest()).requireSafe());
    try (Topics topics = new Topics(settings)) {
      topics.ensure(definitions.events());
      new Installer(store).createTables(definitions, Set.of());
      shareErasures(definitions.events());
      if (store.catalog().pipeline(pipeline).map(StoredPipeline::guest).isPresent()) {
        new Installer(store).install(definitions, List.of(), null);
        return definitions;
      }
      HistoryPlanner planner = new HistoryPlanner(store, topics, settings, definitions, options);
      HistoryChange change =
          check(
              definitions,
              state.map(planner::resuming).orElseGet(planner::fresh),
              before,
              state.isPresent());
      // The history comes first, since that of layout 1 is worked out from the definitions that are
      // installed.
      new Installer(store).installEvents(definitions.events());
      change.record(store, definitions.events(), settings);
    }
    // Going back to an older savepoint, or starting with none, also drops the views that the file
    // lacks.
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
    new ErasureTopic(table.topic(), settings, warn).exchange(store.erasures());
    Erasures erasures = store.erasures().read(Erasures.NONE);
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

  private HistoryChange check(
      Definitions definitions,
      HistoryChange change,
      Optional<Manifest> before,
      boolean keepsState) {
    if (!store.catalog().installed()) {
      return change;
    }
    LossCheck check = new LossCheck(store, settings, definitions, options);
    History setAside = change.setAside();
    History history = setAside == null ? change.past() : setAside;
    before.ifPresent(
        outline ->
            check.requireRebuildable(
                outline,
                keepsState,
                history,
                keepsState || setAside != null ? HistoryExtent.all(history) : change.stored()));
    HistoryChange readable = check.requireReadable(change, before.isPresent() && setAside == null);
    check.requireReplayable(readable);
    OverlapCheck overlap = new OverlapCheck(store, settings, definitions.events(), options);
    overlap.requireNoMirror(readable);
    overlap.requireMatchingBackfill(readable);
    return readable;
  }
}
