package dev.footfall.feature;

import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The steps between a view's measures and its features, if it ranks its events or groups them more
 * than once. Only the measures count events. The state of each step is derived from theirs, so it
 * needs no fill.
 *
 * @param ranked the aggregates over the rows that ROW_NUMBER has ranked. The view's only measure
 *     keeps those rows.
 * @param rankedKeys for each of the first groupings that is finer than ROW_NUMBER's partition, the
 *     cells of a ranked row that hold its own key columns. {@link Branch#groupKeys} has those of
 *     the other groupings.
 * @param grouped the aggregates over the groups of each inner grouping, innermost first
 */
public record Nesting(@Nullable Level ranked, List<List<Integer>> rankedKeys, List<Level> grouped)
    implements Serializable {
  public static final Nesting NONE = new Nesting(null, List.of(), List.of());

  public Nesting {
    rankedKeys = List.copyOf(rankedKeys);
    grouped = List.copyOf(grouped);
  }

  /**
   * Returns the levels, innermost first. The features read the aggregates of the last one. The
   * first of these is {@code COUNT(*)}, and a key has a row while that is above zero.
   */
  public List<Level> levels() {
    return Stream.concat(Stream.ofNullable(ranked), grouped.stream()).toList();
  }

  public Optional<Level> outermost() {
    return levels().stream().reduce((inner, outer) -> outer);
  }
}
