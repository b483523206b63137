package dev.footfall.feature;

import dev.footfall.aggregate.AggregateCall;
import dev.footfall.schema.Expression;
import dev.footfall.time.TimeWindow;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One aggregate over one window. State is kept for each measure, and several features may share
 * one. Its expressions read the event row.
 *
 * @param filter the FILTER without its time bounds
 * @param window the time bounds of the FILTER and of the view's WHERE
 * @param fingerprint equal for two measures of a view exactly when they can use the same state
 */
public record Measure(
    AggregateCall call,
    List<Expression> arguments,
    @Nullable Expression filter,
    TimeWindow window,
    String fingerprint)
    implements Serializable {

  public Measure {
    arguments = List.copyOf(arguments);
  }
}
