package dev.footfall.aggregate;

import dev.footfall.value.ValueType;
import java.io.Serializable;
import java.time.ZoneId;
import java.util.List;

/**
 * One use of an aggregate function.
 *
 * @param argumentTypes the types of the per-event arguments; empty for {@code COUNT(*)}
 * @param constants one for each of the function's {@link AggregateFunction#parameters}
 */
public record AggregateCall(
    AggregateFunction function,
    List<ValueType> argumentTypes,
    List<Number> constants,
    ValueType resultType,
    ZoneId zone)
    implements Serializable {

  public AggregateCall {
    argumentTypes = List.copyOf(argumentTypes);
    constants = List.copyOf(constants);
  }

  /** Whether an event can be taken out of the state that a window keeps for this call. */
  public boolean subtracts() {
    Aggregate aggregate = function.create(this);
    return aggregate instanceof MultisetAggregate || aggregate instanceof RetractableAccumulator;
  }
}
