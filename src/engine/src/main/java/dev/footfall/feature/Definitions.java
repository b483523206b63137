package dev.footfall.feature;

import dev.footfall.FootfallException;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.Manifest;
import dev.footfall.schema.ModelFile;
import dev.footfall.schema.StateNames;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * A compiled definitions file: one event table and the views over it.
 *
 * @param source the file's text
 * @param models the model files, by the paths that the definitions file gives
 * @param warnings descriptions of what is allowed but probably unintended, each with its line
 * @param functions a hash of the code of each declared function, by class name
 */
public record Definitions(
    String source,
    String pipeline,
    EventTable events,
    List<View> views,
    Map<String, ModelFile> models,
    List<String> warnings,
    Map<String, String> functions,
    StateNames names)
    implements Serializable {

  public Definitions {
    views = List.copyOf(views);
    models = Map.copyOf(models);
    warnings = List.copyOf(warnings);
    functions = Map.copyOf(functions);
  }

  /** Creates definitions that declare no function. */
  public Definitions(
      String source,
      String pipeline,
      EventTable events,
      List<View> views,
      Map<String, ModelFile> models,
      List<String> warnings) {
    this(
        source,
        pipeline,
        events,
        views,
        models,
        warnings,
        Map.of(),
        StateNames.initial(events, Map.of()));
  }

  /**
   * Returns these definitions as an upgrade of a pipeline that has the given state names. Measures
   * whose meaning differs from the pipeline's baseline get new fingerprints.
   */
  public Definitions continuing(StateNames earlier) {
    return new StateRenamer(earlier).apply(this);
  }

  /** Returns these definitions over another form of the event table that has the same columns. */
  public Definitions over(EventTable table) {
    return new Definitions(source, pipeline, table, views, models, warnings, functions, names);
  }

  public View view(String name) {
    List<String> names = views.stream().map(View::name).toList();
    if (!names.contains(name)) {
      throw new FootfallException(
          "There is no view '" + name + "'. The file has: " + String.join(", ", names));
    }
    return views.get(names.indexOf(name));
  }

  /**
   * Returns the measures of a stored manifest of these definitions, by their stored fingerprints.
   * Measures are matched by their place, because a release that corrects a function gives the same
   * text another fingerprint.
   */
  public Map<String, Measure> measuresOf(Manifest stored) {
    Map<String, Measure> measures = new HashMap<>();
    for (Manifest.ViewManifest storedView : stored.views()) {
      View view = view(storedView.name());
      Map<String, List<Integer>> places =
          view.features().stream().collect(Collectors.toMap(Feature::qualifier, Feature::measures));
      for (Manifest.FeatureManifest feature : storedView.features()) {
        List<Integer> indexes = places.getOrDefault(feature.qualifier(), List.of());
        for (int i = 0; i < Math.min(indexes.size(), feature.measures().size()); i++) {
          measures.put(feature.measures().get(i), view.measures().get(indexes.get(i)));
        }
      }
    }
    return measures;
  }

  /** Describes the state of these definitions, in the form that is stored with that state. */
  public Manifest manifest() {
    return new Manifest(
        pipeline,
        events.topic(),
        events.zone().getId(),
        views.stream().map(View::manifest).toList(),
        source,
        models.entrySet().stream()
            .collect(Collectors.toMap(Map.Entry::getKey, model -> model.getValue().hash())),
        names);
  }
}
