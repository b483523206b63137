package dev.footfall.window;

import dev.footfall.aggregate.Aggregate;
import dev.footfall.aggregate.AggregateCall;
import dev.footfall.aggregate.MultisetAggregate;
import dev.footfall.time.TimeWindow;
import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import dev.footfall.window.page.PageCache;
import dev.footfall.window.page.TreeReader;
import dev.footfall.window.page.TreeWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Maintains one measure in the trees of a key. An instance holds only scratch space, and serves all
 * the keys of a view. The measure's first tree is its <em>timeline</em>, whose keys start with a
 * {@link SliceKey}, so the newest slice comes first and the oldest comes last.
 */
abstract sealed class MeasureState permits MergedState, MultisetState {
  /** How many entries are copied out of a tree at a time. */
  static final int BATCH = 256;

  final TimeWindow window;
  final int timeline;

  /** Marks this measure in {@link KeyState#touched}. Measures beyond the 64th tree share bits. */
  final long bit;

  final TreeReader reader;
  final TreeWriter writer;
  final ByteWriter key = new ByteWriter();
  final ByteWriter value = new ByteWriter();
  final ByteReader bytes = new ByteReader();

  MeasureState(TimeWindow window, int firstTree, PageCache pages) {
    this.window = window;
    this.timeline = firstTree;
    this.bit = 1L << (firstTree % Long.SIZE);
    this.reader = new TreeReader(pages);
    this.writer = new TreeWriter(pages);
  }

  /**
   * Creates the state of an aggregate.
   *
   * @param retracts whether it must be able to take out any row, even if that needs an entry for
   *     each distinct row
   */
  static MeasureState of(
      AggregateCall call, TimeWindow window, boolean retracts, int firstTree, PageCache pages) {
    Aggregate aggregate = call.function().create(call);
    if (aggregate instanceof MultisetAggregate multiset) {
      return new MultisetState(multiset, window, firstTree, pages);
    }
    return retracts && !call.subtracts()
        ? new DistinctRowsState(call, window, firstTree, pages)
        : new MergeableState(call, window, firstTree, pages);
  }

  /** Returns the number of trees that the measure uses. */
  abstract int trees();

  /** Adds the events that have this input and have not expired at the key's as-of time. */
  void add(KeyState state, List<AggregateInput> events, int input) {
    for (int i = 0; i < events.size(); i++) {
      byte[] arguments = events.get(i).inputs()[input];
      if (arguments != null) {
        add(state, events.get(i).time(), arguments);
      }
    }
  }

  /** Adds one row, unless it has expired. */
  abstract void add(KeyState state, long time, byte[] arguments);

  /**
   * Takes out a row that was added, unless it has expired. Returns false, and changes nothing, if
   * the state cannot have that row or cannot subtract.
   */
  abstract boolean retract(KeyState state, long time, byte[] arguments);

  /** Moves the window to the key's as-of time, and returns when the result can next change. */
  abstract long settle(KeyState state);

  /** Returns the measure's value for a settled key. */
  abstract @Nullable Object result(KeyState state);

  /** Is called after an expired entry has been removed from the timeline. */
  abstract void expired(KeyState state, TreeReader.Entry entry);

  /** Removes what has expired, and returns when the next slice leaves or enters the window. */
  final long expire(KeyState state) {
    long next = TimeWindow.NEVER;
    if (!window.upper().isEmpty()) {
      next = nextEntry(state);
      state.touched |= window.end(state.settledAt) == window.end(state.asOf) ? 0 : bit;
    }
    if (window.lower().isEmpty()) {
      return next;
    }
    for (ByteReader oldest = reader.lastKey(state, timeline);
        oldest != null;
        oldest = reader.lastKey(state, timeline)) {
      long leaves = window.leaves(SliceKey.read(oldest));
      if (leaves > state.asOf) {
        return Math.min(next, leaves);
      }
      state.touched |= bit;
      ByteWriter from = SliceKey.before(window.start(state.asOf), key);
      for (TreeReader.Entry entry : reader.scan(state, timeline, from, BATCH)) {
        remove(state, entry);
        expired(state, entry);
      }
    }
    return TimeWindow.NEVER;
  }

  final void remove(KeyState state, TreeReader.Entry entry) {
    writer.find(state, timeline, key.clear().write(entry.key()));
    writer.remove();
  }

  private long nextEntry(KeyState state) {
    byte[] waiting = reader.keyBelow(state, timeline, SliceKey.before(window.end(state.asOf), key));
    return waiting == null ? TimeWindow.NEVER : window.enters(SliceKey.read(bytes.wrap(waiting)));
  }
}
