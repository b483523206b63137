package dev.footfall.schema;

import dev.footfall.FootfallException;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a reader needs to know about a view: its key columns, and its features by qualifier. */
public record ViewSchema(String name, List<Column> keys, List<Column> features)
    implements Serializable {
  /** The qualifier of the cell that holds a row's as-of time. */
  public static final String AS_OF = "meta:as_of";

  public ViewSchema {
    keys = List.copyOf(keys);
    features = List.copyOf(features);
  }

  /** Finds a feature by its qualifier, or by its name without a prefix such as {@code stat:}. */
  public Column feature(String name) {
    return Stream.of("", "stat:", "model:", "base:")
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
