/**
 * Decodes one record into a typed event row. {@link dev.footfall.format.EventDecoder} reads JSON
 * and CSV records from Kafka or files, and {@link dev.footfall.format.StoredDecoder} reads stored
 * events again after the event table has changed. Every record becomes either a row or a rejection
 * with a reason, so no record is silently dropped and none can fail the job.
 */
@NullMarked
package dev.footfall.format;

import org.jspecify.annotations.NullMarked;
