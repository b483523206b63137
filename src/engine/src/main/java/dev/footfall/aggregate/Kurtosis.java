package dev.footfall.aggregate;

import org.jspecify.annotations.Nullable;

/**
 * Computes the sample excess kurtosis. It is NULL for fewer than four values, or if all values are
 * equal.
 */
final class Kurtosis extends PowerSums {
  Kurtosis(AggregateCall call) {
    super(call, 4);
  }

  @Override
  public @Nullable Object result(long asOf) {
    if (count < 4) {
      return null;
    } else if (!finite()) {
      return Double.NaN;
    }
    Dyadic second = moment(2);
    if (second.isZero()) {
      return null;
    }
    double ratio = moment(4).dividedBy(second.times(second));
    double n = (double) count;
    return (n - 1) * ((n + 1) * ratio - 3 * (n - 1)) / ((n - 2) * (n - 3));
  }
}
