package dev.footfall.pipeline.intake;

import dev.footfall.event.Event;
import dev.footfall.window.Contribution;
import org.jspecify.annotations.Nullable;

/**
 * An event that was not rejected, on its way to the stage keyed by user.
 *
 * @param waitingSince the wall time since which the record is known to have been in the topic
 * @param event the event to store; null in a run that stores none
 * @param contributions one for each view; null where the event does not enter it
 */
@SuppressWarnings("ArrayRecordComponent")
public record Admitted(
    String user,
    @Nullable String id,
    long waitingSince,
    @Nullable Event event,
    @Nullable Contribution[] contributions)
    implements UserInput {
  /** The event's time; {@link Long#MAX_VALUE} if it brings nothing to any table. */
  long time() {
    if (event != null) {
      return event.time();
    }
    for (Contribution contribution : contributions) {
      if (contribution != null) {
        return contribution.time();
      }
    }
    return Long.MAX_VALUE;
  }
}
