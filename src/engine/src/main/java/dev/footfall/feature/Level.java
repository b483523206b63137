package dev.footfall.feature;

import dev.footfall.schema.Column;
import dev.footfall.schema.Expression;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Aggregates over rows that come and go: inner groups, or a key's newest events.
 *
 * <p>A group's row is its key columns, starting with those of the outer groupings, and then its
 * aggregates. The first of these is {@code COUNT(*)}, and the row exists while that is above zero.
 * A ranked row is the event's time, and then the columns that are read.
 *
 * @param columns the row's cells, named by their SQL
 * @param keys how many of the cells are key columns
 * @param where what a row must meet to count in any aggregate
 */
public record Level(
    List<Column> columns, int keys, @Nullable Expression where, List<RowAggregate> aggregates)
    implements Serializable {
  public Level {
    columns = List.copyOf(columns);
    aggregates = List.copyOf(aggregates);
  }
}
