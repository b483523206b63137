package dev.footfall.aggregate;

import dev.footfall.time.TimeWindow;
import dev.footfall.value.ValueType;
import java.util.List;
import java.util.function.Function;

/**
 * The register of aggregates. A constant's name is its SQL name, except that {@code COUNT_DISTINCT}
 * is written {@code COUNT(DISTINCT x)}. Fingerprints hash these names, so they must not change.
 */
public enum AggregateFunction {
  COUNT(call -> new Count()),
  COUNT_DISTINCT(call -> new CountDistinct()),
  SUM(Sum::total),
  AVG(Sum::average),
  MIN(Extreme::least),
  MAX(Extreme::greatest);

  @SuppressWarnings("ImmutableEnumChecker")
  private final Function<AggregateCall, Aggregate> factory;

  AggregateFunction(Function<AggregateCall, Aggregate> factory) {
    this.factory = factory;
  }

  /** A new, empty instance for the call. */
  public Aggregate create(AggregateCall call) {
    return factory.apply(call);
  }

  /** Whether Flink has this function, and so gives its result type. Otherwise we declare it. */
  public boolean builtIn() {
    return true;
  }

  /** How many per-event arguments come first. COUNT and COUNT_DISTINCT take any number. */
  public int arguments() {
    return 1;
  }

  /** The constants that follow the per-event arguments. */
  public List<Parameter> parameters() {
    return List.of();
  }

  /** Whether the only argument must be the {@code event_time} column itself. */
  public boolean takesEventTime() {
    return false;
  }

  /**
   * The result type of a function that is not built in. Throws IllegalArgumentException, with a
   * message for users, for argument types that the function does not take.
   */
  public ValueType resultType(List<ValueType> argumentTypes) {
    return argumentTypes.get(0);
  }

  /** Throws IllegalArgumentException, with a message for users, if the call cannot be kept. */
  public void check(AggregateCall call, TimeWindow window) {}
}
