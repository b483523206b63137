/**
 * Decodes one record into a typed event row. {@link dev.footfall.format.EventDecoder} reads records
 * of every format from Kafka or files, and {@link dev.footfall.format.StoredDecoder} reads stored
 * events again after the event table has changed. Every record becomes either a row or a rejection
 * with a reason, so no record is silently dropped and none can fail the job. {@link
 * dev.footfall.format.RecordEncoder} does the reverse for the rows of files.
 *
 * <p>A keyed table's record becomes versions or deletions, whose times {@code VersionBuilder}
 * decides. Only a record that changes no row, such as a change log's heartbeat, gives nothing.
 */
@NullMarked
package dev.footfall.format;

import org.jspecify.annotations.NullMarked;
