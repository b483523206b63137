package dev.footfall.aggregate;

import dev.footfall.value.ValueType;
import org.jspecify.annotations.Nullable;

/** {@code SUM} and {@code AVG}. */
final class Sum extends ExactTotal implements MergeableAggregate {
  private final ValueType resultType;
  private final boolean average;

  Sum(ValueType type, ValueType resultType, boolean average) {
    super(type);
    this.resultType = resultType;
    this.average = average;
  }

  static Sum total(AggregateCall call) {
    return new Sum(call.argumentTypes().get(0), call.resultType(), false);
  }

  static Sum average(AggregateCall call) {
    return new Sum(call.argumentTypes().get(0), call.resultType(), true);
  }

  @Override
  public @Nullable Object result(long asOf) {
    if (count() == 0) {
      return null;
    }
    long divisor = average ? count() : 1;
    return type().floating()
        ? Results.floating(toDouble() / (double) divisor, resultType)
        : Results.exact(toDecimal(), divisor, resultType);
  }
}
