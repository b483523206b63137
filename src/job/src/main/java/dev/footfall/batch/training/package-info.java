/**
 * Builds training sets: for each label, which names a key and an as-of time, a Flink batch job
 * computes the features that a view had at that time.
 *
 * <p>A label sees only events strictly before its as-of time. The features are computed by the same
 * window code as in the streaming job, and the output has one row for each label, in the labels'
 * order.
 */
@NullMarked
package dev.footfall.batch.training;

import org.jspecify.annotations.NullMarked;
