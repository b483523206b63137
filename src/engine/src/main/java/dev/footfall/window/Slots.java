package dev.footfall.window;

import dev.footfall.feature.Measure;
import dev.footfall.feature.View;
import java.util.Map;
import java.util.TreeMap;

/**
 * The number under which each measure's state is stored. A number is never given out twice, so what
 * a dropped measure left in an idle key cannot be taken for another's, or for its own if it
 * returns.
 *
 * @param next the first number not yet given out
 */
public record Slots(Map<String, Integer> byFingerprint, int next) {
  public static final Slots NONE = new Slots(Map.of(), 0);

  public Slots {
    byFingerprint = Map.copyOf(byFingerprint);
  }

  /** The slots of the view: these for the measures that it keeps, and new ones for the others. */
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
