/**
 * Reads records from Kafka or from local files, and finds out how far a task is from the end of its
 * partitions.
 *
 * <p>Saved offsets are used only for the topic that they came from. A job that writes to HBase
 * never skips records silently: if Kafka has deleted unread records, the job either records that in
 * the pipeline's history or fails.
 */
@NullMarked
package dev.footfall.pipeline.source;

import org.jspecify.annotations.NullMarked;
