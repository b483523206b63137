package dev.footfall.aggregate;

import dev.footfall.time.TimeWindow;

/**
 * The implementation of an aggregate function. Its kinds differ in the state that a window keeps
 * for them. An instance holds scratch space, so it is for one thread. Asking for a result that does
 * not fit its type or its size limit throws ArithmeticException.
 */
public sealed interface Aggregate permits MergeableAggregate, MultisetAggregate, RowRanking {
  /** Throws IllegalArgumentException, with a message for users, if the window is not supported. */
  default void check(TimeWindow window) {}
}
