/**
 * Builds state from stored events, inside the intake operator. This is called a fill. It happens
 * when a job starts without a savepoint, when an upgrade adds a measure, and after a backfill.
 *
 * <p>A fill reads only the events before the job's Kafka offsets, and its progress is checkpointed
 * together with those offsets, so each event counts exactly once. The JSON of {@code FillState} and
 * {@code FillSplit} is part of the savepoint format.
 */
@NullMarked
package dev.footfall.pipeline.fill;

import org.jspecify.annotations.NullMarked;
