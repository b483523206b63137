package dev.footfall.feast;

import dev.footfall.FootfallException;
import dev.footfall.event.Excerpt;
import dev.footfall.schema.Column;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * The names that Feast knows a view's features by. Feast splits a reference at each colon, and
 * silently drops a feature whose name has two underscores in a row or starts with one. So {@code
 * stat:x} is {@code x}, and {@code model:x} is {@code model_x}. A name depends on its qualifier
 * alone, so that it keeps its meaning when another pipeline adds features to the view.
 */
public final class FeastNames {
  private static final Pattern DROPPED = Pattern.compile("^(stat:)?[:_]*(?=.)");
  private static final Pattern SEPARATORS = Pattern.compile("[:_]+");

  private final String view;
  private final List<Column> features;
  private final Map<String, List<Column>> byName = new LinkedHashMap<>();

  public FeastNames(String view, List<Column> features) {
    this.view = view;
    this.features = features;
    for (Column feature : features) {
      byName.computeIfAbsent(of(feature.name()), unused -> new ArrayList<>()).add(feature);
    }
  }

  static String of(String qualifier) {
    return SEPARATORS.matcher(DROPPED.matcher(qualifier).replaceFirst("")).replaceAll("_");
  }

  /** Returns the name of each feature, in the view's order. */
  public List<String> all() {
    return List.copyOf(byName.keySet());
  }

  /** Finds each feature by its name for Feast, or else by its qualifier. No two may be the same. */
  public List<Column> find(List<String> names) {
    Set<Column> found = new LinkedHashSet<>();
    for (String name : names) {
      if (!found.add(find(name))) {
        throw new NameCollisionException(
            "Ask for %s of %s once.".formatted(Excerpt.quoted(name), view));
      }
    }
    return List.copyOf(found);
  }

  private Column find(String name) {
    List<Column> found = byName.get(name);
    if (found == null) {
      return features.stream()
          .filter(feature -> feature.name().equals(name))
          .findFirst()
          .orElseThrow(
              () ->
                  new FootfallException(
                      "There is no feature %s among these of %s: %s"
                          .formatted(Excerpt.quoted(name), view, String.join(", ", all()))));
    } else if (found.size() > 1) {
      throw new FootfallException(
          "In %s, %s have the same name for Feast, %s. Rename all but one."
              .formatted(
                  view,
                  found.stream()
                      .map(feature -> Excerpt.quoted(feature.name()))
                      .collect(Collectors.joining(" and ")),
                  Excerpt.quoted(name)));
    }
    return found.get(0);
  }
}
