package dev.footfall.aggregate;

import dev.footfall.value.ValueCodec;
import dev.footfall.value.ValueType;
import java.math.BigDecimal;
import org.jspecify.annotations.Nullable;

/**
 * Computes {@code PERCENTILE} and {@code MEDIAN}, by interpolating between the two nearest values.
 */
final class Percentile implements MultisetAggregate {
  private final ValueType type;
  private final BigDecimal fraction;

  Percentile(AggregateCall call, double fraction) {
    type = call.argumentTypes().get(0);
    // In binary, a position such as 0.07 * 100 would miss its value by a little.
    this.fraction = BigDecimal.valueOf(fraction);
  }

  @Override
  public @Nullable Object result(Items items) {
    long total = items.total();
    if (total == 0) {
      return null;
    }
    BigDecimal position = fraction.multiply(BigDecimal.valueOf(total - 1));
    long rank = position.longValue();
    double weight = position.subtract(BigDecimal.valueOf(rank)).doubleValue();
    double lower = valueAt(items, rank);
    double upper = weight == 0 ? lower : valueAt(items, rank + 1);
    return lower == upper ? lower : lower * (1 - weight) + upper * weight;
  }

  private double valueAt(Items items, long rank) {
    return ((Number) ValueCodec.read(type, items.at(rank))).doubleValue();
  }
}
