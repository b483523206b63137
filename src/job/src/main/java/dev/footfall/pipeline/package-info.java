/**
 * The job's graph. Records are decoded and projected where they are read, pass one stage keyed by
 * user, and then reach one window operator for each view.
 *
 * <p>Operator uids, state names and the maximum parallelism are part of the savepoint format.
 * Checkpoints are always aligned, so no savepoint holds a record in flight.
 */
@NullMarked
package dev.footfall.pipeline;

import org.jspecify.annotations.NullMarked;
