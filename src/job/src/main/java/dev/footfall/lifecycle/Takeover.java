package dev.footfall.lifecycle;

import dev.footfall.feature.Definitions;
import dev.footfall.feature.Feature;
import dev.footfall.schema.Manifest;
import dev.footfall.store.meta.StoredPipeline;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Hands published views over to their host pipeline during an upgrade. A published view is taken
 * over if the new definitions file has a view for the same table, with the same key and all of its
 * features. The published view's own job is then no longer needed.
 */
final class Takeover {
  private final Publications publications;
  private final Definitions definitions;
  private final List<StoredPipeline> guests;

  Takeover(Publications publications, Definitions definitions) {
    this.publications = publications;
    this.definitions = definitions;
    guests = publications.guests().stream().filter(this::isTakenOver).toList();
  }

  Set<String> pipelines() {
    return guests.stream().map(StoredPipeline::name).collect(Collectors.toSet());
  }

  /**
   * Stops the jobs of the views that are taken over, and frees their qualifiers for the new job.
   */
  void begin() {
    for (StoredPipeline guest : guests) {
      publications.progress().accept("Taking over the published view " + view(guest) + ".");
      publications.release(guest);
    }
  }

  /**
   * Removes the views that were taken over, once the new job is running. Their definitions in the
   * SQL client are removed too, because they would hide the file's views of the same name.
   */
  void finish() {
    for (StoredPipeline guest : guests) {
      publications.forget(guest);
      if (isInFile(view(guest))) {
        publications.store().catalog().sqlRelations().remove(view(guest));
      }
    }
    publications.guests().stream()
        .filter(guest -> isHosted(guest) && isInFile(view(guest)))
        .forEach(
            guest ->
                publications
                    .progress()
                    .accept(
                        "The published view %s still writes to %s. To take that over, put its columns into the view %2$s."
                            .formatted(view(guest), Publications.table(guest))));
  }

  /**
   * Returns advice to append to the error of a failed upgrade, because a rollback does not restart
   * the views that {@link #begin} stopped.
   */
  String rollbackAdvice() {
    return guests.stream()
        .map(guest -> " Publish the view " + view(guest) + " again.")
        .collect(Collectors.joining());
  }

  private boolean isTakenOver(StoredPipeline guest) {
    Manifest.ViewManifest published = guest.manifest().views().get(0);
    return isHosted(guest)
        && isInFile(published.name())
        && definitions.view(published.name()).manifest().sharesKey(published)
        && definitions.view(published.name()).features().stream()
            .map(Feature::qualifier)
            .toList()
            .containsAll(
                published.features().stream().map(Manifest.FeatureManifest::qualifier).toList());
  }

  private boolean isHosted(StoredPipeline guest) {
    return Objects.requireNonNull(guest.guest()).host().equals(definitions.pipeline());
  }

  private boolean isInFile(String name) {
    return definitions.views().stream().anyMatch(view -> view.name().equals(name));
  }

  private static String view(StoredPipeline guest) {
    return Objects.requireNonNull(guest.guest()).view();
  }
}
