/**
 * Holds the Flink building blocks that the batch jobs share: the sources of files and of HBase key
 * ranges, and the sort. The subpackages hold the jobs themselves: {@code load} for backfills and
 * imports, {@code training} for training sets, and {@code verify} for audits.
 *
 * <p>The batch jobs use no keyed state and take no checkpoints. They group their data with Flink's
 * batch sort, through {@code SortRecord} and {@code SortedPass}.
 */
@NullMarked
package dev.footfall.batch;

import org.jspecify.annotations.NullMarked;
