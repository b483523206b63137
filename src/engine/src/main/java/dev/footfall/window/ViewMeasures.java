package dev.footfall.window;

import dev.footfall.feature.View;
import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import dev.footfall.window.page.PageCache;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Applies events and the passing of time to the trees of a view's keys. */
final class ViewMeasures {
  private static final int MAX_BUFFERED_BYTES = 900;

  private final Aggregation aggregation;
  private final long derivation;
  private final int inputs;
  private final RootFormat format;
  private final EarlyEvents early;
  private final @Nullable Presence presence;
  private final int trees;
  private final BitSet all = new BitSet();
  private final List<AggregateInput> events = new ArrayList<>();
  private final ByteReader bytes = new ByteReader();

  ViewMeasures(View view, Slots slots, PageCache pages, ClassLoader userCode) {
    AggregationBuilder builder = new AggregationBuilder(view, slots, pages, userCode);
    RootFormat.Builder root = new RootFormat.Builder();
    aggregation = builder.build(root);
    presence = Presence.isNeededBy(view) ? new Presence(view, slots, root, pages) : null;
    derivation = builder.derivation();
    inputs = Inputs.of(view).examples().size();
    early =
        new EarlyEvents(
            view, slots, aggregation, presence, root.add(RootFormat.EARLY_EVENTS), pages);
    trees = root.next();
    format = root.build(pages);
    all.set(0, view.measures().size());
  }

  EarlyEvents early() {
    return early;
  }

  /** Returns the indexes of all the measures. */
  BitSet all() {
    return all;
  }

  Aggregation aggregation() {
    return aggregation;
  }

  KeyFormat format() {
    return new KeyFormat(format);
  }

  FeatureEvaluator newEvaluator(View view, ClassLoader userCode) {
    return new FeatureEvaluator(view, aggregation.results(), presence, userCode);
  }

  /** Whether a settled key has nothing left that a later row of it could depend on. */
  boolean isEmpty(KeyState state) {
    return presence == null ? state.root().isEmpty() : presence.onlyHadEvents(state, trees);
  }

  /**
   * Buffers an event until enough have gathered or the key is settled. A burst of events then costs
   * only a few changes to the trees, and none for a window that the events have left by then. This
   * is the per-event path.
   */
  void add(KeyState state, AggregateInput event) {
    noteEvent(state);
    buffer(state, event);
  }

  private void noteEvent(KeyState state) {
    if (presence != null) {
      presence.noteEvent(state);
    }
  }

  private void buffer(KeyState state, AggregateInput event) {
    if (state.buffered == null) {
      state.buffered = new ByteWriter();
    }
    event.write(state.buffered);
    if (state.buffered.size() >= MAX_BUFFERED_BYTES) {
      catchUp(state);
    }
  }

  /**
   * Applies the parts of a change, after the waiting changes that are due. Parts for all measures
   * are buffered like events. This is the per-change path.
   */
  void change(KeyState state, List<RowChange.Part> parts) {
    if (early.due(state) <= state.asOf) {
      catchUp(state);
      early.release(state);
    }
    if (presence != null) {
      presence.count(state, parts);
    }
    for (RowChange.Part part : RowChanges.net(parts, inputs)) {
      BitSet some = part.measures();
      if (some != null) {
        catchUp(state);
        aggregation.change(state, part.input(), part.enters(), some);
      } else if (part.enters()) {
        buffer(state, part.input());
      } else {
        bufferLeaving(state, part.input());
      }
    }
  }

  /** Adds an event to the given measures only, without buffering it. */
  void add(KeyState state, AggregateInput event, BitSet measureIndexes) {
    noteEvent(state);
    rederiveIfOutdated(state);
    aggregation.add(state, List.of(event), measureIndexes);
  }

  /**
   * Takes an event that was added out of the given measures, and returns those that could not do
   * so.
   */
  BitSet retract(KeyState state, AggregateInput event, BitSet measureIndexes) {
    catchUp(state);
    early.release(state);
    BitSet remaining = new BitSet();
    for (int measure : measureIndexes.stream().toArray()) {
      BitSet one = new BitSet();
      one.set(measure);
      remaining.set(
          measure,
          !(event.time() >= state.asOf
              ? early.retract(state, event, one)
              : aggregation.retract(state, event, one)));
    }
    return remaining;
  }

  /** Empties a settled key's trees. */
  void clear(KeyState state) {
    format.clear(state);
  }

  /** Settles the key at its as-of time, and returns when one of its values can next change. */
  long settle(KeyState state) {
    catchUp(state);
    long next = early.release(state);
    next = Math.min(next, aggregation.settle(state));
    state.settledAt = state.asOf;
    return next;
  }

  private void bufferLeaving(KeyState state, AggregateInput row) {
    if (state.leaving == null) {
      state.leaving = new ByteWriter();
    }
    row.write(state.leaving);
    if (state.leaving.size() >= MAX_BUFFERED_BYTES) {
      catchUp(state);
    }
  }

  private void rederiveIfOutdated(KeyState state) {
    if (state.derivation != derivation) {
      aggregation.rederive(state);
      if (presence != null) {
        presence.prune(state);
      }
      state.derivation = derivation;
    }
  }

  /** Brings the trees up to date with the view's definition and with the buffered events. */
  private void catchUp(KeyState state) {
    rederiveIfOutdated(state);
    if (state.buffered != null) {
      aggregation.add(state, read(state, state.buffered), all);
      state.buffered = null;
    }
    if (state.leaving != null) {
      for (AggregateInput row : read(state, state.leaving)) {
        aggregation.retract(state, row, all);
      }
      state.leaving = null;
    }
  }

  private List<AggregateInput> read(KeyState state, ByteWriter buffer) {
    events.clear();
    bytes.wrap(buffer.array(), 0, buffer.size());
    while (bytes.hasMore()) {
      events.add(AggregateInput.read(state.key(), bytes));
    }
    return events;
  }
}
