package dev.footfall.erasure;

import dev.footfall.feature.View;
import dev.footfall.schema.Manifest;
import dev.footfall.store.Store;
import dev.footfall.store.meta.Erasures;
import dev.footfall.store.meta.StoredPipeline;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Retracts erased users' events from the views under other keys, in every pipeline whose job can do
 * so.
 */
final class Retractions {
  private final List<Retractor> pipelines = new ArrayList<>();

  /**
   * Prepares the retractions, before the erasure is recorded. A user whose last erasure was
   * interrupted is left out, because that one may have retracted some events.
   */
  Retractions(
      Store store,
      List<UserSearch> searches,
      Set<String> users,
      Erasures before,
      Eraser.Jobs jobs) {
    List<String> candidates =
        users.stream().filter(user -> !before.underWay().contains(user)).toList();
    for (StoredPipeline pipeline : store.catalog().pipelines()) {
      for (Manifest.ViewManifest view : pipeline.manifest().views()) {
        users.forEach(new RetractionRequests(store.meta(), pipeline.name(), view.name())::delete);
      }
      List<UserSearch> its =
          searches.stream()
              .filter(search -> search.definitions().pipeline().equals(pipeline.name()))
              .toList();
      List<View> views =
          its.stream()
              .flatMap(search -> search.views().values().stream())
              .filter(view -> view.ownerColumn() < 0)
              .map(IdExposure::view)
              .distinct()
              .filter(view -> isReady(store, pipeline, view))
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

  /** Returns the fingerprints of the measures that each user's events no longer affect. */
  Map<Retractor.Target, Set<String>> run(Map<String, Long> instants) {
    Map<Retractor.Target, Set<String>> retracted = new HashMap<>();
    pipelines.forEach(pipeline -> retracted.putAll(pipeline.run(instants)));
    return retracted;
  }

  /**
   * A view that is being filled has counted only some stored events, and a published view may count
   * others than its host stores. A job of layout 1 reads no requests.
   */
  private static boolean isReady(Store store, StoredPipeline pipeline, View view) {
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
