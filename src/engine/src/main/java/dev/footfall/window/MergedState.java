package dev.footfall.window;

import dev.footfall.aggregate.AggregateCall;
import dev.footfall.aggregate.MergeableAggregate;
import dev.footfall.time.TimeWindow;
import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import dev.footfall.window.page.PageCache;
import dev.footfall.window.page.Summary;
import dev.footfall.window.page.TreeReader;
import org.jspecify.annotations.Nullable;

/**
 * Maintains a {@link MergeableAggregate}. Its only tree is the timeline. The measure's value is the
 * merge of the entries inside the window, which the tree's cached summaries make cheap.
 */
abstract sealed class MergedState extends MeasureState permits MergeableState, DistinctRowsState {
  private final class Merging implements Summary {
    final MergeableAggregate into = newAggregate();

    @Override
    public void addEntry(ByteReader entryKey, ByteReader entryValue) {
      merge(into, entryKey, entryValue);
    }

    @Override
    public void addSummary(ByteReader other) {
      into.merge(other);
    }

    @Override
    public void write(ByteWriter out) {
      into.write(out);
    }

    @Override
    public Summary newEmpty() {
      return new Merging();
    }
  }

  final MergeableAggregate aggregate;

  private final AggregateCall call;
  private final Merging summary;

  MergedState(AggregateCall call, TimeWindow window, int tree, PageCache pages) {
    super(window, tree, pages);
    this.call = call;
    summary = new Merging();
    aggregate = summary.into;
  }

  /** Adds one entry of the timeline to an aggregate. */
  abstract void merge(MergeableAggregate into, ByteReader entryKey, ByteReader entryValue);

  final MergeableAggregate newAggregate() {
    return (MergeableAggregate) call.function().create(call);
  }

  @Override
  final int trees() {
    return 1;
  }

  @Override
  long settle(KeyState state) {
    if (state.root().length(timeline) == 0) {
      return TimeWindow.NEVER;
    }
    long next = expire(state);
    if (state.root().length(timeline) == 0) {
      return next;
    }
    if (aggregate.timesOut()) {
      mergeWindow(state);
    }
    state.touched |= aggregate.nextChange(state.settledAt) <= state.asOf ? bit : 0;
    return Math.min(next, aggregate.nextChange(state.asOf));
  }

  @Override
  final @Nullable Object result(KeyState state) {
    mergeWindow(state);
    return aggregate.result(state.asOf);
  }

  @Override
  final void expired(KeyState state, TreeReader.Entry entry) {
    // There is nothing to subtract, because each result is merged from the remaining entries.
  }

  private void mergeWindow(KeyState state) {
    aggregate.clear();
    ByteWriter from =
        window.upper().isEmpty() ? null : SliceKey.before(window.end(state.asOf), key);
    reader.summarize(state, timeline, from, summary);
  }
}
