package dev.footfall.aggregate;

import dev.footfall.time.TimeWindow;
import org.jspecify.annotations.Nullable;

/**
 * An aggregate that keeps a small partial result for each slice of time. A window's value is the
 * merge of its slices, newest first, so nothing is ever subtracted.
 */
public non-sealed interface MergeableAggregate extends Aggregate, Accumulator {
  @Nullable Object result(long asOf);

  /**
   * Returns the earliest instant that may share a slice with this one. An aggregate overrides this
   * if it needs narrower slices than its window does.
   */
  default long slice(long time) {
    return Long.MIN_VALUE;
  }

  /** Returns when the result next changes through time alone, as that of a decayed sum does. */
  default long nextChange(long asOf) {
    return TimeWindow.NEVER;
  }
}
