package dev.footfall.aggregate;

import dev.footfall.time.TimeWindow;

/**
 * The two ways in which a window can be kept. Instances hold scratch space for one thread. A result
 * that does not fit its type or its size limit throws ArithmeticException.
 */
public sealed interface Aggregate permits MergeableAggregate, MultisetAggregate {
  /** Throws IllegalArgumentException, with a message for users, for a window that will not do. */
  default void check(TimeWindow window) {}
}
