package dev.footfall.window;

import dev.footfall.feature.Level;
import dev.footfall.feature.View;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Maps each measure of a view to its <em>slot</em>, the number under which its state is stored. A
 * slot is never reused, because an idle key may still hold the state of a dropped measure. That
 * state must not be read as another measure's, or as the same measure's if it is added again.
 *
 * <p>The trees of a view's {@link Nesting} have slots too, under names that give their place.
 *
 * @param next the first number that has not been used
 */
public record Slots(Map<String, Integer> byFingerprint, int next) {
  public static final Slots NONE = new Slots(Map.of(), 0);

  static final String GROUPS = "groups";
  static final String PRESENCE = "presence";

  public Slots {
    byFingerprint = Map.copyOf(byFingerprint);
  }

  /** Returns the view's slots. Measures that have a slot keep it, and the others get new ones. */
  public Slots assign(View view) {
    Map<String, Integer> assigned = new TreeMap<>();
    int free = next;
    for (String name : names(view)) {
      Integer kept = byFingerprint.get(name);
      assigned.put(name, kept == null ? free++ : kept);
    }
    return new Slots(assigned, free);
  }

  public int of(String name) {
    Integer slot = byFingerprint.get(name);
    if (slot == null) {
      throw new IllegalStateException("No slot for " + name);
    }
    return slot;
  }

  /** Names an aggregate of a level. */
  static String aggregate(int level, int index) {
    return "level " + level + " aggregate " + index;
  }

  /** Names the count of such an aggregate's failed rows. */
  static String failures(int level, int index) {
    return "level " + level + " failures " + index;
  }

  private static List<String> names(View view) {
    List<String> names = new ArrayList<>(view.fingerprints());
    List<Level> levels = view.nesting().levels();
    for (int level = 0; level < levels.size(); level++) {
      for (int index = 0; index < levels.get(level).aggregates().size(); index++) {
        names.add(aggregate(level, index));
        names.add(failures(level, index));
      }
    }
    if (!view.nesting().grouped().isEmpty()) {
      names.add(GROUPS);
    }
    if (Presence.isNeededBy(view)) {
      names.add(PRESENCE);
    }
    return names;
  }
}
