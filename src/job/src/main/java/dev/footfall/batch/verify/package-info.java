/**
 * Implements {@code verify}: recomputes the views' rows and the index from the stored events, and
 * reports where HBase differs.
 *
 * <p>An audit has two steps. {@code AuditScanner} reads the tables and emits evidence, which is any
 * fact about a row, such as an event that belongs in it. A {@code RowCheck} then compares one row
 * with all of its evidence. {@code LocalAudit} does this in the command's process for a sample of
 * users, and {@code FullAudit} does it for every row as a Flink batch job.
 *
 * <p>The streaming job may be writing during an audit, so {@code Recheck} filters out differences
 * that do not last. Only {@code Repair} changes anything.
 */
@NullMarked
package dev.footfall.batch.verify;

import org.jspecify.annotations.NullMarked;
