package dev.footfall.aggregate;

import org.jspecify.annotations.Nullable;

/**
 * Computes the sample skewness. It is NULL for fewer than three values, or if all values are equal.
 */
final class Skewness extends PowerSums {
  Skewness(AggregateCall call) {
    super(call, 3);
  }

  @Override
  public @Nullable Object result(long asOf) {
    if (count < 3) {
      return null;
    }
    Dyadic second = moment(2);
    if (!finite()) {
      return Double.NaN;
    } else if (second.isZero()) {
      return null;
    }
    Dyadic third = moment(3);
    double size = Math.sqrt(third.times(third).dividedBy(second.times(second).times(second)));
    double n = (double) count;
    return third.mantissa().signum() * size * Math.sqrt(n * (n - 1)) / (n - 2);
  }
}
