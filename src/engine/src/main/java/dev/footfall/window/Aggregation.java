package dev.footfall.window;

import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Maintains the aggregates of one grouping in the trees of a key, or of an inner group. An instance
 * holds only scratch space, and serves all keys.
 *
 * <p>A view that groups its events once has just a {@link MeasureSet}. {@link InnerGroups} and
 * {@link NewestRows} each wrap another aggregation, and {@link AggregationBuilder} puts them
 * together.
 */
sealed interface Aggregation permits MeasureSet, InnerGroups, NewestRows {
  /** Receives one of the rows that the results aggregate. The array is reused. */
  interface RowVisitor {
    /** The row number of a group is 1. */
    void visit(@Nullable Object[] row, long rowNumber);
  }

  /** Counts events in the innermost aggregates that have these indexes. */
  void add(KeyState state, List<AggregateInput> events, BitSet measures);

  /**
   * Undoes {@link #add} for one event. Returns false if it could not be taken out of some
   * aggregate.
   */
  boolean retract(KeyState state, AggregateInput event, BitSet measures);

  /** Adds a row or takes it out. Taking out a row that the state cannot have does nothing. */
  default void change(KeyState state, AggregateInput row, boolean enters, BitSet measures) {
    if (enters) {
      add(state, List.of(row), measures);
    } else {
      retract(state, row, measures);
    }
  }

  /** Moves all windows to the as-of time, and returns when a result can next change. */
  long settle(KeyState state);

  /** Returns the outermost aggregates, which have their results once the state is settled. */
  MeasureSet results();

  /** Builds the derived trees again from the trees that count events. */
  void rederive(KeyState state);

  /** Empties the trees. */
  void clear(KeyState state);

  /** Visits the inner groups or the ranked rows of a settled state, if there are any. */
  void visitRows(KeyState state, RowVisitor visitor);
}
