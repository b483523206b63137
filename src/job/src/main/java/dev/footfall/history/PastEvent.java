package dev.footfall.history;

import dev.footfall.event.EventRow;
import dev.footfall.event.Position;
import dev.footfall.event.Rejection;
import dev.footfall.store.event.StoredEvent;
import dev.footfall.store.meta.StoredStream;
import java.util.Collection;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A stored event of a pipeline's history, decoded with the current form of its event table.
 *
 * @param table the name that the table has now
 * @param row the decoded event, or null if the current table cannot use it, in which case no
 *     feature counts it
 * @param lacking the columns whose values may differ from what the current table would have read
 *     from the original record
 * @param rejection the reason why the current table would reject the original record, if it would
 * @param until for a keyed table's version, the version time of its successor. It is {@link
 *     Long#MAX_VALUE} for a key's newest version within the extent that is read, and for an event.
 */
public record PastEvent(
    String table,
    StoredEvent stored,
    StoredStream stream,
    @Nullable EventRow row,
    Set<String> lacking,
    @Nullable Rejection rejection,
    long until) {
  public PastEvent(
      String table,
      StoredEvent stored,
      StoredStream stream,
      @Nullable EventRow row,
      Set<String> lacking,
      @Nullable Rejection rejection) {
    this(table, stored, stream, row, lacking, rejection, Long.MAX_VALUE);
  }

  PastEvent supersededAt(long time) {
    return new PastEvent(table, stored, stream, row, lacking, rejection, time);
  }

  PastEvent alsoLacking(Collection<String> columns) {
    Set<String> all = new HashSet<>(lacking);
    all.addAll(columns);
    return new PastEvent(table, stored, stream, row, all, rejection, until);
  }

  /**
   * Returns the event time under the current table, or the stored event time if the event is
   * unusable.
   */
  public long time() {
    return row == null ? stored.event().time() : row.time();
  }

  /** Whether the current table can use it, and it is not a deletion. */
  public boolean isRow() {
    return row != null && !stored.isDeletion();
  }

  public @Nullable String id() {
    return row == null ? null : row.id();
  }

  public Position position() {
    return stored.event().position();
  }

  public long arrival() {
    // A backfilled file has no arrival times, so use the event time.
    return stream.backfilled() ? time() : stored.event().arrival();
  }
}
