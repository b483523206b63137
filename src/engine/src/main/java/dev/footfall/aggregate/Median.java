package dev.footfall.aggregate;

import dev.footfall.value.ValueCodec;
import dev.footfall.value.ValueType;
import org.jspecify.annotations.Nullable;

/** The middle value, or the mean of the middle two. */
final class Median implements MultisetAggregate {
  private final ValueType type;

  Median(AggregateCall call) {
    type = call.argumentTypes().get(0);
  }

  @Override
  public @Nullable Object result(Items items) {
    long total = items.total();
    if (total == 0) {
      return null;
    }
    double upper = valueAt(items, total / 2);
    return total % 2 == 1 ? upper : valueAt(items, total / 2 - 1) / 2 + upper / 2;
  }

  private double valueAt(Items items, long rank) {
    return ((Number) ValueCodec.read(type, items.at(rank))).doubleValue();
  }
}
