package dev.footfall.schema;

import dev.footfall.FootfallException;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** What a reader needs to know about a view: its key columns, and its features by qualifier. */
public record ViewSchema(String name, List<Column> keys, List<Column> features)
    implements Serializable {
  /** The qualifier of the cell that holds a row's as-of time. */
  public static final String AS_OF = "meta:as_of";

  /** The prefixes that a name may leave out, in the order in which they are tried. */
  private static final List<String> PREFIXES = List.of("", "stat:", "model:", "base:");

  public ViewSchema {
    keys = List.copyOf(keys);
    features = List.copyOf(features);
  }

  /** Returns the index of the feature for every name that {@link #feature} finds. */
  public Map<String, Integer> featureIndexes() {
    Map<String, Integer> indexes = new HashMap<>();
    for (String prefix : PREFIXES) {
      for (int i = 0; i < features.size(); i++) {
        String qualifier = features.get(i).name();
        if (qualifier.startsWith(prefix)) {
          indexes.putIfAbsent(qualifier.substring(prefix.length()), i);
        }
      }
    }
    return indexes;
  }

  /** Finds a feature by its qualifier, or by its name without a prefix such as {@code stat:}. */
  public Column feature(String name) {
    return PREFIXES.stream()
        .flatMap(
            prefix -> features.stream().filter(feature -> feature.name().equals(prefix + name)))
        .findFirst()
        .orElseThrow(
            () ->
                new FootfallException(
                    "There is no feature '%s' among these of %s: %s"
                        .formatted(
                            name,
                            this.name,
                            features.stream()
                                .map(Column::name)
                                .collect(Collectors.joining(", ")))));
  }
}
