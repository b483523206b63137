package dev.footfall.aggregate;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Applies another aggregate to each distinct value once, as {@code SUM(DISTINCT x)} does. */
record OverDistinct(Supplier<MergeableAggregate> aggregate) implements MultisetAggregate {
  @Override
  public @Nullable Object result(Items items) {
    return items.aggregate(aggregate).result(0);
  }
}
