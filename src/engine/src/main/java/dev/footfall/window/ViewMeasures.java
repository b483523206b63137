package dev.footfall.window;

import dev.footfall.feature.Measure;
import dev.footfall.feature.View;
import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import dev.footfall.window.page.PageCache;
import dev.footfall.window.page.TreeWriter;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/** All the measures of a view, each with its place in a key's root. */
final class ViewMeasures {
  private static final int MOST_WAITING_BYTES = 900;

  private final List<MeasureState> measures = new ArrayList<>();
  private final List<Integer> treeNames = new ArrayList<>();
  private final List<AggregateInput> events = new ArrayList<>();
  private final ByteReader bytes = new ByteReader();
  private final int[] inputs;
  private final TreeWriter trees;
  private final EarlyEvents early;

  ViewMeasures(View view, Slots slots, PageCache pages) {
    inputs = Inputs.of(view).ofMeasure().stream().mapToInt(Integer::intValue).toArray();
    trees = new TreeWriter(pages);
    for (Measure measure : view.measures()) {
      MeasureState state = MeasureState.of(measure, treeNames.size(), pages);
      measures.add(state);
      for (int part = 0; part < state.trees(); part++) {
        treeNames.add(KeyFormat.treeName(slots.of(measure), part));
      }
    }
    List<Integer> slotOfMeasure = view.measures().stream().map(slots::of).toList();
    early = new EarlyEvents(measures, inputs, slotOfMeasure, treeNames.size(), pages);
    treeNames.add(KeyFormat.EARLY_EVENTS);
  }

  EarlyEvents early() {
    return early;
  }

  KeyFormat format() {
    return new KeyFormat(treeNames, trees);
  }

  FeatureEvaluator derivation(View view, ClassLoader userCode) {
    return new FeatureEvaluator(view, measures, userCode);
  }

  /**
   * Takes an event, which waits beside the key's trees until enough have gathered or the key is
   * settled. A session then costs a few changes to the trees, and none for a window that it has
   * left by then. This is the per-event path.
   */
  void add(KeyState state, AggregateInput event) {
    if (state.waiting == null) {
      state.waiting = new ByteWriter();
    }
    event.write(state.waiting);
    if (state.waiting.size() >= MOST_WAITING_BYTES) {
      addWaiting(state);
    }
  }

  /** Takes an event into the measures at these places alone. */
  void add(KeyState state, AggregateInput event, BitSet places) {
    List<AggregateInput> one = List.of(event);
    places.stream().forEach(i -> measures.get(i).add(state, one, inputs[i]));
  }

  /** Empties a settled key's trees. */
  void clear(KeyState state) {
    for (int tree = 0; tree < treeNames.size(); tree++) {
      trees.clear(state, tree);
    }
  }

  /** Settles the key at its T, and returns when one of its values can next change. */
  long settle(KeyState state) {
    addWaiting(state);
    long next = early.release(state);
    for (int i = 0; i < measures.size(); i++) {
      next = Math.min(next, measures.get(i).settle(state));
    }
    state.settledAt = state.asOf;
    return next;
  }

  private void addWaiting(KeyState state) {
    ByteWriter waiting = state.waiting;
    if (waiting == null) {
      return;
    }
    state.waiting = null;
    events.clear();
    bytes.wrap(waiting.array(), 0, waiting.size());
    while (bytes.hasMore()) {
      events.add(AggregateInput.read(state.key(), bytes));
    }
    for (int i = 0; i < inputs.length; i++) {
      measures.get(i).add(state, events, inputs[i]);
    }
  }
}
