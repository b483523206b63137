/**
 * The format and the readers of the table of stored events, and of its index of users by event type
 * and date.
 *
 * <p>A user's rows are adjacent, newest first. Each row names the schema that it was written with,
 * so it stays readable when the definitions change. One event can have rows in several streams, and
 * {@link dev.footfall.store.event.EventCopies} picks the one that counts.
 */
@NullMarked
package dev.footfall.store.event;

import org.jspecify.annotations.NullMarked;
