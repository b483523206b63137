/**
 * Writes rejected records to the dead-letter topic, lists them, and resends them to the event
 * topic.
 *
 * <p>A dead letter is written at least once, but a resent record counts at most once; {@link
 * ResendHistory} explains how. No record is too large to reject: its dead letter is truncated or,
 * as a last resort, only logged.
 */
@NullMarked
package dev.footfall.pipeline.deadletter;

import org.jspecify.annotations.NullMarked;
