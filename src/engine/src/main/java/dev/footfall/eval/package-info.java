/**
 * Joins decoding to projection: {@link dev.footfall.eval.EventEvaluator} turns a record into the
 * input of every view. The job, the batch commands and the test driver share it, so they accept and
 * reject the same records. It keeps no state between records, so dropping duplicates is left to its
 * callers.
 */
@NullMarked
package dev.footfall.eval;

import org.jspecify.annotations.NullMarked;
