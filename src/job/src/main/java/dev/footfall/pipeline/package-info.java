/**
 * Wires the job's operators together in {@link dev.footfall.pipeline.FeatureGraph}, which is the
 * place to start reading. Each subpackage holds one stage of the job, or something that the stages
 * share.
 *
 * <p>Operator uids, state names and the maximum parallelism are part of the savepoint format.
 * Checkpoints are always aligned, so no savepoint holds a record in flight.
 */
@NullMarked
package dev.footfall.pipeline;

import org.jspecify.annotations.NullMarked;
