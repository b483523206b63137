package dev.footfall.feature;

import dev.footfall.FootfallException;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.Manifest;
import dev.footfall.schema.ModelFile;
import dev.footfall.schema.StateNames;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * A compiled definitions file.
 *
 * @param source the file's text
 * @param models by the paths that the file gives
 * @param warnings things that are allowed but probably not meant, each with its line
 * @param functions by class, a hash of the code of each declared function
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

  /** Definitions that declare no function. */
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
        StateNames.beginning(events, Map.of()));
  }

  /** These definitions as the next of a pipeline whose state has such names. */
  public Definitions continuing(StateNames earlier) {
    return new StateRenamer(earlier).apply(this);
  }

  /** The same over another form of the event table, with the same columns. */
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
