package dev.footfall.feature;

import dev.footfall.aggregate.AggregateCall;
import dev.footfall.schema.Expression;
import dev.footfall.time.TimeWindow;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One aggregate of a {@link Level}. Its expressions read that level's row.
 *
 * @param filter the FILTER without its bounds on time and on row numbers
 * @param time the row's time, if the window or the function needs one
 * @param otherBounds the bounds on any other times of an inner group
 * @param cells the indexes of the cells that it reads
 * @param canonical equal for two aggregates of a view that mean the same
 */
public record RowAggregate(
    AggregateCall call,
    TimeWindow window,
    List<Expression> arguments,
    @Nullable Expression filter,
    @Nullable Expression time,
    List<Bounds> otherBounds,
    RowNumbers rows,
    List<Integer> cells,
    String canonical)
    implements Serializable {
  /** Says that a time of the row must be inside a window. */
  public record Bounds(Expression time, TimeWindow window) implements Serializable {}

  public RowAggregate {
    otherBounds = List.copyOf(otherBounds);
    arguments = List.copyOf(arguments);
    cells = List.copyOf(cells);
  }
}
