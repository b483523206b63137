package dev.footfall.aggregate;

import org.jspecify.annotations.Nullable;

/** The sample excess kurtosis: NULL under four values, and if all are equal. */
final class Kurtosis extends PowerSums {
  Kurtosis(AggregateCall call) {
    super(call, 4);
  }

  @Override
  public @Nullable Object result(long asOf) {
    if (count < 4) {
      return null;
    } else if (!finite) {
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
