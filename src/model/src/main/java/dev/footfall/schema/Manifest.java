package dev.footfall.schema;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * What a file's state means, in a form that is stored with that state and compared without
 * compiling the file again.
 *
 * @param definitions the file's text
 * @param models the hashes of its models by path, which its JSON may leave out
 * @param names {@link StateNames#NONE} if it was stored in format 1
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

  /** The fingerprints of the measures for which a view has state; none if there is no such view. */
  public Set<String> measures(String view) {
    return view(view).map(ViewManifest::measures).orElse(Set.of());
  }
}
