package dev.footfall.pipeline.intake;

import dev.footfall.eval.EventEvaluator;
import dev.footfall.event.Event;
import dev.footfall.event.EventRow;
import dev.footfall.event.Position;
import dev.footfall.event.Version;
import dev.footfall.pipeline.deadletter.ReaderEpochTracker;
import dev.footfall.pipeline.source.SourceRecord;
import dev.footfall.schema.EventTable;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * What the intake operator keeps for one table. This is the per-event path.
 *
 * @param wholeBefore the next operators need all the values of a record from before this time: to
 *     store it, to compare it with backfilled events, or because it is a version
 * @param stored whether the records are stored or compared with stored ones, so that their original
 *     texts matter
 * @param setsClock false for a table that is only joined, whose versions may be much newer than the
 *     events
 * @param timeColumn the index of {@code event_time} in the row, or -1
 */
record TableIntake(
    EventTable table,
    EventEvaluator evaluator,
    ReaderEpochTracker epochs,
    long wholeBefore,
    boolean stored,
    boolean setsClock,
    int timeColumn) {

  /**
   * Returns a row in the form that is stored, or null if that is not needed.
   *
   * @param backlog the records below this offset were in the topic before the task started
   */
  @Nullable Event toEvent(
      EventRow row,
      SourceRecord.Received received,
      Position position,
      long firstOffset,
      long backlog) {
    if (row.time() >= wholeBefore) {
      return null;
    }
    Event event =
        (stored ? row : row.declaredOnly())
            .toEvent(table, position, received.arrival())
            .withFirstOffset(firstOffset);
    long sentAt = received.producerTimestamp();
    // Only the producer's timestamp says since when such a record has been there.
    return sentAt != SourceRecord.Received.NO_PRODUCER_TIMESTAMP && position.offset() < backlog
        ? event.withArrival(Math.min(received.arrival(), sentAt > 0 ? sentAt : row.time()), true)
        : event;
  }

  /** Returns the time that a bounded run must pass, if it has no as-of time, or -1 for none. */
  long latestTime(EventRow row, long arrival) {
    if (!setsClock) {
      return -1;
    }
    int own = row.time() == Version.ALL_TIME ? timeColumn : -1;
    return own >= 0 && row.cells()[own] instanceof Instant time
        ? Math.min(time.toEpochMilli(), arrival)
        : row.time();
  }
}
