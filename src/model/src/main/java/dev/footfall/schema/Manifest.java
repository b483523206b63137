package dev.footfall.schema;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Describes the state that a definitions file produces. It is stored with that state, so that an
 * upgrade can compare old and new definitions without compiling the old file again.
 *
 * @param definitions the file's text
 * @param models the hashes of the file's models by path. The stored JSON may omit them.
 * @param names the pipeline's state names, or {@link StateNames#NONE} if the manifest was stored in
 *     format 1
 */
public record Manifest(
    String pipeline,
    String topic,
    String zone,
    List<ViewManifest> views,
    String definitions,
    Map<String, String> models,
    StateNames names) {
  public Manifest {
    models = Objects.requireNonNullElse(models, Map.of());
    names = Objects.requireNonNullElse(names, StateNames.NONE);
  }

  /**
   * One view.
   *
   * @param key the canonical texts of its key columns
   */
  public record ViewManifest(String name, List<String> key, List<FeatureManifest> features) {

    public Set<String> measures() {
      return features.stream()
          .flatMap(feature -> feature.measures().stream())
          .collect(Collectors.toSet());
    }
  }

  /** One feature, with the fingerprints of the measures that it reads. */
  public record FeatureManifest(String qualifier, String fingerprint, List<String> measures) {}

  public Optional<ViewManifest> view(String name) {
    return views.stream().filter(view -> view.name().equals(name)).findFirst();
  }

  /** Returns the fingerprints of a view's measures, or an empty set if there is no such view. */
  public Set<String> measures(String view) {
    return view(view).map(ViewManifest::measures).orElse(Set.of());
  }
}
