package dev.footfall.aggregate;

import dev.footfall.time.TimeWindow;
import org.jspecify.annotations.Nullable;

/**
 * An aggregate with a small partial result for each slice of time. A window's value is the merge of
 * its slices, newest first, so nothing is ever subtracted.
 */
public non-sealed interface MergeableAggregate extends Aggregate, Accumulator {
  @Nullable Object result(long asOf);

  /** The earliest instant that may share a slice with this one, whatever the window's step. */
  default long slice(long time) {
    return Long.MIN_VALUE;
  }

  /** When the result over the same events next differs. */
  default long nextChange(long asOf) {
    return TimeWindow.NEVER;
  }
}
