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

/**
 * Applies events and the passing of time to all the measures of a view. It also assigns each
 * measure its trees in a key's root.
 */
final class ViewMeasures {
  private static final int MAX_BUFFERED_BYTES = 900;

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

  FeatureEvaluator newEvaluator(View view, ClassLoader userCode) {
    return new FeatureEvaluator(view, measures, userCode);
  }

  /**
   * Buffers an event until enough have gathered or the key is settled. A burst of events then costs
   * only a few changes to the trees, and none for a window that the events have left by then. This
   * is the per-event path.
   */
  void add(KeyState state, AggregateInput event) {
    if (state.buffered == null) {
      state.buffered = new ByteWriter();
    }
    event.write(state.buffered);
    if (state.buffered.size() >= MAX_BUFFERED_BYTES) {
      addBuffered(state);
    }
  }

  /** Adds an event to the given measures only, without buffering it. */
  void add(KeyState state, AggregateInput event, BitSet measureIndexes) {
    List<AggregateInput> one = List.of(event);
    measureIndexes.stream().forEach(i -> measures.get(i).add(state, one, inputs[i]));
  }

  /** Empties a settled key's trees. */
  void clear(KeyState state) {
    for (int tree = 0; tree < treeNames.size(); tree++) {
      trees.clear(state, tree);
    }
  }

  /** Settles the key at its as-of time, and returns when one of its values can next change. */
  long settle(KeyState state) {
    addBuffered(state);
    long next = early.release(state);
    for (int i = 0; i < measures.size(); i++) {
      next = Math.min(next, measures.get(i).settle(state));
    }
    state.settledAt = state.asOf;
    return next;
  }

  private void addBuffered(KeyState state) {
    ByteWriter buffered = state.buffered;
    if (buffered == null) {
      return;
    }
    state.buffered = null;
    events.clear();
    bytes.wrap(buffered.array(), 0, buffered.size());
    while (bytes.hasMore()) {
      events.add(AggregateInput.read(state.key(), bytes));
    }
    for (int i = 0; i < inputs.length; i++) {
      measures.get(i).add(state, events, inputs[i]);
    }
  }
}
