package dev.footfall.skew;

import dev.footfall.window.AggregateInput;
import dev.footfall.window.RowChange;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/**
 * What one event, or one version of a keyed table's row, does to one key of a view.
 *
 * @param time the event's time or the version time
 * @param event null for a version
 * @param rows null for an event
 * @param lane changes with equal lanes reach the view in their {@code order}. Others may overtake
 *     one another.
 */
record Change(
    long time,
    @Nullable AggregateInput event,
    @Nullable RowChange rows,
    Arrival arrival,
    Object lane,
    long order) {

  static final Comparator<Change> BY_TIME =
      Comparator.comparingLong(Change::time).thenComparingLong(Change::order);

  static final Comparator<Change> AS_KNOWN =
      Comparator.comparingLong(Change::knownAt).thenComparingLong(Change::order);

  /** Returns the first wall-clock time at which the job could have counted it. */
  long knownAt() {
    return Math.max(time, arrival.earliest());
  }

  boolean isConfirmed(Read.Times read) {
    return arrival.settled() < read.confirmedBefore();
  }
}
