/**
 * Defines the forms that an event takes. A {@link dev.footfall.event.RawRecord} is the bytes from
 * Kafka or a file. Decoding turns it into either an {@link dev.footfall.event.EventRow}, which
 * expressions read, or a {@link dev.footfall.event.Rejection} with a reason. An {@link
 * dev.footfall.event.Event} is an accepted event in the form that is stored. The size limits and
 * the rule for duplicates are also here, so that the job and the batch commands share them.
 */
@NullMarked
package dev.footfall.event;

import org.jspecify.annotations.NullMarked;
