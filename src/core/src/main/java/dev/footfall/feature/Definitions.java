package dev.footfall.feature;

import dev.footfall.FootfallException;
import java.io.Serializable;
import java.util.List;

/**
 * A compiled definitions file.
 *
 * @param source the file's text
 * @param warnings things that are allowed but probably not meant, each with its line
 */
public record Definitions(
    String source, String pipeline, EventTable events, List<View> views, List<String> warnings)
    implements Serializable {

  public Definitions {
    views = List.copyOf(views);
    warnings = List.copyOf(warnings);
  }

  public View view(String name) {
    List<String> names = views.stream().map(View::name).toList();
    if (!names.contains(name)) {
      throw new FootfallException(
          "There is no view '" + name + "'. The file has: " + String.join(", ", names));
    }
    return views.get(names.indexOf(name));
  }
}
