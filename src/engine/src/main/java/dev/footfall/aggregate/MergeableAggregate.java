package dev.footfall.aggregate;

import dev.footfall.time.TimeWindow;
import dev.footfall.value.ByteReader;
import org.jspecify.annotations.Nullable;

/**
 * An aggregate that keeps a small partial result for each slice of time. A window's value is the
 * merge of its slices, newest first, so expiry subtracts nothing.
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

  /**
   * Whether an event that has been added may have affected the partial result. If not, the partial
   * result is also that of the other events.
   */
  default boolean mayDependOn(long time, ByteReader arguments) {
    return true;
  }

  /**
   * Whether {@link #nextChange} depends on the events, so that they must be merged before it is
   * called.
   */
  default boolean timesOut() {
    return false;
  }

  /**
   * Adds several copies of one event, to an aggregate that is not a {@link RetractableAccumulator}.
   * By default, all but the first make no difference.
   */
  default void addCopies(long time, ByteReader arguments, long copies) {
    add(time, arguments);
  }
}
