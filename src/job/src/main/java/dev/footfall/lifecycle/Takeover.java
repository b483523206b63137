package dev.footfall.lifecycle;

import dev.footfall.feature.Definitions;
import dev.footfall.feature.Feature;
import dev.footfall.schema.Manifest;
import dev.footfall.store.meta.StoredPipeline;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/** The published views whose every feature a definitions file now has, in the same table. */
final class Takeover {
  private final Publications publications;
  private final Definitions definitions;
  private final List<StoredPipeline> guests;

  Takeover(Publications publications, Definitions definitions) {
    this.publications = publications;
    this.definitions = definitions;
    guests = publications.guests().stream().filter(this::isTaken).toList();
  }

  Set<String> pipelines() {
    return guests.stream().map(StoredPipeline::name).collect(Collectors.toSet());
  }

  void begin() {
    for (StoredPipeline guest : guests) {
      publications.progress().accept("Taking over the published view " + view(guest) + ".");
      publications.release(guest);
    }
  }

  /** Once the new job runs. A view of the file hides nothing in the SQL client any more. */
  void finish() {
    for (StoredPipeline guest : guests) {
      publications.forget(guest);
      if (isStored(view(guest))) {
        publications.store().catalog().sqlRelations().remove(view(guest));
      }
    }
    publications.guests().stream()
        .filter(guest -> isHosted(guest) && isStored(view(guest)))
        .forEach(
            guest ->
                publications
                    .progress()
                    .accept(
                        "The published view %s still writes to %s. To take that over, put its columns into the view %2$s."
                            .formatted(view(guest), Publications.table(guest))));
  }

  /** What to add to the message of an upgrade that failed. */
  String leftUndone() {
    return guests.stream()
        .map(guest -> " Publish the view " + view(guest) + " again.")
        .collect(Collectors.joining());
  }

  private boolean isTaken(StoredPipeline guest) {
    Manifest.ViewManifest theirs = guest.outline().views().get(0);
    return isHosted(guest)
        && isStored(theirs.name())
        && definitions.view(theirs.name()).manifest().key().equals(theirs.key())
        && definitions.view(theirs.name()).features().stream()
            .map(Feature::qualifier)
            .toList()
            .containsAll(
                theirs.features().stream().map(Manifest.FeatureManifest::qualifier).toList());
  }

  private boolean isHosted(StoredPipeline guest) {
    return Objects.requireNonNull(guest.guest()).host().equals(definitions.pipeline());
  }

  private boolean isStored(String name) {
    return definitions.views().stream().anyMatch(view -> view.name().equals(name));
  }

  private static String view(StoredPipeline guest) {
    return Objects.requireNonNull(guest.guest()).view();
  }
}
