package dev.footfall.pipeline.runtime;

import dev.footfall.event.Event;
import dev.footfall.event.Position;
import dev.footfall.window.AggregateInput;
import org.jspecify.annotations.Nullable;

/**
 * An event that was not rejected, on its way to the stage keyed by user.
 *
 * @param waitingSince the wall time since which the record is known to have been in the topic
 * @param event the event with its values; null unless it is stored, or must be compared with a
 *     backfill's
 * @param contributions one for each view; null where the event does not enter it
 */
@SuppressWarnings("ArrayRecordComponent")
public record EvaluatedEvent(
    String user,
    @Nullable String id,
    long time,
    Position position,
    long waitingSince,
    @Nullable Event event,
    @Nullable AggregateInput[] contributions)
    implements UserInput {

  /** The earliest instant at which the event is known to have existed. */
  public long knownSince() {
    return Math.min(Math.min(time, waitingSince), event == null ? Long.MAX_VALUE : event.arrival());
  }
}
