package dev.footfall.window;

import dev.footfall.feature.Measure;
import dev.footfall.feature.View;
import java.util.Map;
import java.util.TreeMap;

/**
 * Maps each measure of a view to its <em>slot</em>, the number under which its state is stored. A
 * slot is never reused, because an idle key may still hold the state of a dropped measure. That
 * state must not be read as another measure's, or as the same measure's if it is added again.
 *
 * @param next the first number that has not been used
 */
public record Slots(Map<String, Integer> byFingerprint, int next) {
  public static final Slots NONE = new Slots(Map.of(), 0);

  public Slots {
    byFingerprint = Map.copyOf(byFingerprint);
  }

  /** Returns the view's slots. Measures that have a slot keep it, and the others get new ones. */
  public Slots assign(View view) {
    Map<String, Integer> assigned = new TreeMap<>();
    int free = next;
    for (Measure measure : view.measures()) {
      Integer kept = byFingerprint.get(measure.fingerprint());
      assigned.put(measure.fingerprint(), kept == null ? free++ : kept);
    }
    return new Slots(assigned, free);
  }

  int of(Measure measure) {
    Integer slot = byFingerprint.get(measure.fingerprint());
    if (slot == null) {
      throw new IllegalStateException("No slot for measure " + measure.fingerprint());
    }
    return slot;
  }
}
