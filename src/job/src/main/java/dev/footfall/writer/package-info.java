/**
 * Writes profiles, events and index rows to HBase, in batches and in the background.
 *
 * <p>A view's cells get their timestamps from the writer, under a lease that is stored in the meta
 * table. Each batch has a higher timestamp than the batches before it, including those of earlier
 * writers, and keeps that timestamp through retries. The newest value therefore wins in whatever
 * order batches reach HBase. Events and index rows are safe to write twice, so they need no lease.
 * Nothing in this package depends on Flink.
 */
@NullMarked
package dev.footfall.writer;

import org.jspecify.annotations.NullMarked;
