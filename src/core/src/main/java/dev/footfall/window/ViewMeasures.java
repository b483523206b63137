package dev.footfall.window;

import dev.footfall.feature.Measure;
import dev.footfall.feature.View;
import dev.footfall.time.TimeWindow;
import dev.footfall.window.page.PageCache;
import dev.footfall.window.page.TreeWriter;
import java.util.ArrayList;
import java.util.List;

/** All the measures of a view, each with its place in a key's root. */
final class ViewMeasures {
  private final List<MeasureState> measures = new ArrayList<>();
  private final List<Integer> treeNames = new ArrayList<>();
  private final int[] inputs;
  private final TreeWriter trees;

  ViewMeasures(View view, Slots slots, PageCache pages) {
    inputs = Inputs.of(view).ofMeasure().stream().mapToInt(Integer::intValue).toArray();
    trees = new TreeWriter(pages);
    for (Measure measure : view.measures()) {
      MeasureState state = MeasureState.of(measure, treeNames.size(), pages);
      measures.add(state);
      for (int part = 0; part < state.trees(); part++) {
        treeNames.add(slots.of(measure) * KeyFormat.PARTS + part);
      }
    }
  }

  KeyFormat format() {
    return new KeyFormat(treeNames, trees);
  }

  Derivation derivation(View view, ClassLoader userCode) {
    return new Derivation(view, measures, userCode);
  }

  /** This is the per-event path. */
  void add(KeyState state, Contribution event) {
    for (int i = 0; i < inputs.length; i++) {
      byte[] arguments = event.inputs()[inputs[i]];
      if (arguments != null) {
        MeasureState measure = measures.get(i);
        if (event.time() >= measure.window.start(state.asOf)) {
          measure.add(state, event.time(), arguments);
        }
      }
    }
  }

  /** Settles the key at its T, and returns when one of its values can next change. */
  long settle(KeyState state) {
    long next = TimeWindow.NEVER;
    for (int i = 0; i < measures.size(); i++) {
      next = Math.min(next, measures.get(i).settle(state));
    }
    state.settledAt = state.asOf;
    return next;
  }
}
