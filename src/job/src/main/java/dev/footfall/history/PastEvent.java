package dev.footfall.history;

import dev.footfall.event.EventRow;
import dev.footfall.event.Position;
import dev.footfall.event.Rejection;
import dev.footfall.store.event.StoredEvent;
import dev.footfall.store.meta.StoredStream;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * An event of a pipeline's history, as today's table reads it.
 *
 * @param row null if today's table cannot use the event, which is then missing from every feature
 * @param lacking the columns that may not be what today's table would have read from its record
 * @param rejection why today's table would not accept such a record
 */
public record PastEvent(
    StoredEvent stored,
    StoredStream stream,
    @Nullable EventRow row,
    Set<String> lacking,
    @Nullable Rejection rejection) {
  /** Its time under today's table, or else the one with which it was stored. */
  public long time() {
    return row == null ? stored.event().time() : row.time();
  }

  public @Nullable String id() {
    return row == null ? null : row.id();
  }

  public Position position() {
    return stored.event().position();
  }

  public long arrival() {
    // A log does not say when an event arrived, so that is taken to be when it happened.
    return stream.backfilled() ? time() : stored.event().arrival();
  }
}
