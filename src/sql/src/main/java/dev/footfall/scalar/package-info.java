/**
 * Computes the scalar functions for which Flink's own code gives a wrong value or fails.
 *
 * <p>Each is an {@link dev.footfall.scalar.Operation}, which the compiler puts in the place of
 * Flink's function. An operation gives the true value or throws; it never wraps or saturates. This
 * is the per-event path.
 */
@NullMarked
package dev.footfall.scalar;

import org.jspecify.annotations.NullMarked;
