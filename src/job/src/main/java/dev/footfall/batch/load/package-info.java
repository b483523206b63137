/**
 * Loads files into HBase: {@code Backfill} stores historical events, and {@code Import} writes
 * columns that were computed elsewhere into a view's rows.
 *
 * <p>A backfill is a Flink batch job that writes HFiles to a staging folder, from which HBase bulk
 * loads them. Readers ignore the events until the backfill is recorded as finished, so a failed
 * backfill can be run again. An import runs in the command's own process.
 */
@NullMarked
package dev.footfall.batch.load;

import org.jspecify.annotations.NullMarked;
