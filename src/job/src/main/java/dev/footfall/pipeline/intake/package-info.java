/**
 * Holds the job's first operator, which is chained to the source. It decodes and evaluates each
 * record, emits dead letters for the rejected ones, and generates the job's watermarks and
 * heartbeats.
 *
 * <p>Every record that is counted as read is also counted as exactly one of rejected (here),
 * accepted or duplicate (both in {@code pipeline.user}).
 */
@NullMarked
package dev.footfall.pipeline.intake;

import org.jspecify.annotations.NullMarked;
