package dev.footfall.erasure;

import dev.footfall.admin.UserRows;
import dev.footfall.feature.View;
import dev.footfall.schema.UserField;
import dev.footfall.schema.UserKeys;
import dev.footfall.store.Store;
import dev.footfall.store.meta.Erasures;
import dev.footfall.store.meta.StoredPipeline;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Retracts erased users' events from the views under other keys, in every pipeline whose job can do
 * so.
 */
final class Retractions {
  private final Store store;
  private final Erasures before;
  private final List<Retractor> pipelines = new ArrayList<>();

  /** Prepares the retractions, before the erasure is recorded. */
  Retractions(
      Store store,
      List<UserSearch> searches,
      Set<String> users,
      Erasures before,
      Eraser.Jobs jobs) {
    this.store = store;
    this.before = before;
    users.forEach(user -> RetractionRequests.deleteAll(store.meta(), user));
    List<String> candidates = users.stream().filter(user -> !hasErasedEvents(user)).toList();
    for (StoredPipeline pipeline : store.catalog().pipelines()) {
      List<UserSearch> its =
          searches.stream()
              .filter(search -> search.definitions().pipeline().equals(pipeline.name()))
              .filter(search -> !search.table().keyed())
              .toList();
      List<View> views =
          its.stream()
              .flatMap(search -> search.views().values().stream())
              .filter(view -> view.ownerColumn() < 0)
              .map(IdExposure::view)
              .distinct()
              .filter(
                  view ->
                      isReady(pipeline, view)
                          && its.stream().noneMatch(search -> mayBeRedacted(search, view)))
              .toList();
      Optional<Eraser.Job> job = views.isEmpty() ? Optional.empty() : jobs.running(pipeline.name());
      if (job.isPresent()) {
        Retractor retractor =
            new Retractor(store, pipeline, its.get(0).definitions(), views, job.get());
        retractor.prepare(candidates);
        pipelines.add(retractor);
      }
    }
  }

  /**
   * Retracts the events of the allowed users, and returns the fingerprints of the measures that
   * those no longer affect.
   */
  Map<Retractor.Target, Set<String>> run(Map<String, Long> instants, Predicate<String> allowed) {
    Map<Retractor.Target, Set<String>> retracted = new HashMap<>();
    try {
      pipelines.forEach(pipeline -> retracted.putAll(pipeline.run(instants, allowed)));
    } finally {
      instants.keySet().stream()
          .filter(allowed)
          .forEach(user -> RetractionRequests.deleteAll(store.meta(), user));
    }
    return retracted;
  }

  /**
   * An interrupted erasure, or one in another namespace, leaves stored events of which it is
   * unknown whether the views still count them.
   */
  private boolean hasErasedEvents(String user) {
    return before.instant(user) != Long.MIN_VALUE
        && new UserRows(store, user)
            .events().stream()
                .anyMatch(
                    stored ->
                        before.covers(
                            user, Math.min(stored.event().time(), stored.event().arrival())));
  }

  /**
   * An earlier erasure may have changed a field that names another user, or another user's joined
   * row, after the view had counted it.
   */
  private boolean mayBeRedacted(UserSearch search, View view) {
    Set<UserField> others = new HashSet<>(search.inTopic(before.fields()));
    others.removeAll(search.ownFields());
    return before.latest() != Long.MIN_VALUE
        && (view.branchesOf(search.table().name()).stream()
                .flatMap(branch -> branch.terms().values().stream().flatMap(branch::expressions))
                .anyMatch(
                    expression -> others.stream().anyMatch(field -> field.isReadBy(expression)))
            || view.branchesOf(search.table().name()).stream()
                .flatMap(branch -> search.definitions().joinsOf(branch).stream())
                .anyMatch(join -> UserKeys.reachesOtherUsers(join, search.table())));
  }

  /**
   * A view that is being filled has counted only some stored events, and a published view may count
   * others than its host stores. A job of layout 1 reads no requests.
   */
  private boolean isReady(StoredPipeline pipeline, View view) {
    return pipeline.guest() == null
        && !store.catalog().isFilling(pipeline.name(), view.name())
        && store
            .catalog()
            .ownership()
            .of(pipeline.name(), view.name())
            .filter(owner -> !owner.isOfLayoutOne())
            .isPresent();
  }
}
