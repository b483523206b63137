/**
 * Builds training sets: for each label, which holds a request and an as-of time, a Flink batch job
 * computes what a request view would have answered at that time. A stored view is treated as the
 * request view that looks up one of its keys.
 *
 * <p>A label sees only events strictly before its as-of time. The features are computed by the same
 * window code as in the streaming job, the outputs by the same evaluator as in the server, and the
 * output has one row for each label, in the labels' order.
 */
@NullMarked
package dev.footfall.batch.training;

import org.jspecify.annotations.NullMarked;
