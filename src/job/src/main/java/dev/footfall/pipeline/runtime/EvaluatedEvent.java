package dev.footfall.pipeline.runtime;

import dev.footfall.event.Event;
import dev.footfall.event.Position;
import dev.footfall.window.AggregateInput;
import org.jspecify.annotations.Nullable;

/**
 * An event that the intake operator has decoded and evaluated, on its way to the user operator.
 *
 * @param waitingSince the wall time since which the record is known to have been in the topic
 * @param event the event with all its values; null unless the job outputs events or must compare
 *     this event with backfilled ones
 * @param viewInputs the input for each view; null for a view that the event does not enter
 */
@SuppressWarnings("ArrayRecordComponent")
public record EvaluatedEvent(
    String user,
    @Nullable String id,
    long time,
    Position position,
    long waitingSince,
    @Nullable Event event,
    @Nullable AggregateInput[] viewInputs)
    implements UserInput {

  /**
   * Returns the earliest instant at which the event is known to have existed. An erasure with a
   * later instant covers the event.
   */
  public long knownSince() {
    return Math.min(Math.min(time, waitingSince), event == null ? Long.MAX_VALUE : event.arrival());
  }
}
