package dev.footfall.window;

import dev.footfall.feature.View;
import dev.footfall.schema.Profile;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Runs a {@link ViewWindows} for tests, with a wall clock that the test sets and with checkpoints.
 * It applies the written rows to a table cell by cell, as HBase does.
 */
final class WindowHarness {
  final Map<String, Object[]> table = new HashMap<>();
  final List<Profile> writes = new ArrayList<>();
  CountingStore store = new CountingStore();
  ViewWindows windows;
  long wall = 1_000_000;
  int failures;

  private final WindowOptions options;
  private Slots slots = Slots.NONE;
  private Projection projection;
  private View view;
  private CountingStore saved = new CountingStore();
  private long savedClock = Long.MIN_VALUE;

  WindowHarness(View view, WindowOptions options) {
    this.options = options;
    restore(view);
  }

  AggregateInput project(Object[] row, long time) {
    return projection.project(row, time);
  }

  void add(Object[] row, long time, long pause) {
    AggregateInput input = projection.project(row, time);
    if (input != null) {
      windows.add(input, pause);
    }
  }

  void addPast(Object[] row, long time, BitSet measures) {
    AggregateInput input = projection.project(row, time);
    if (input != null) {
      windows.addPast(input, measures);
    }
  }

  BitSet retract(Object[] row, long time, BitSet measures) {
    AggregateInput input = projection.project(row, time);
    return input == null ? new BitSet() : windows.retract(input, measures);
  }

  /** Moves the clock and writes all that is due. */
  void settleAt(long clock) {
    windows.advance(clock);
    windows.writeAllPending();
    boolean more = true;
    while (more) {
      more = windows.expire(clock);
    }
  }

  void checkpoint() {
    windows.flush();
    saved = store.copy();
    savedClock = windows.clock();
  }

  void restore() {
    restore(view);
  }

  /**
   * Simulates a restart from the last checkpoint. The table keeps all the writes that it has had.
   */
  void restore(View newView) {
    ClassLoader loader = getClass().getClassLoader();
    view = newView;
    slots = slots.assign(view);
    store = saved.copy();
    projection = new Projection(view, view.branches().get(0), loader);
    windows =
        new ViewWindows(
            view,
            slots,
            options,
            new ViewWindows.Host(store, store, () -> wall, loader, this::put));
    windows.advance(savedClock);
  }

  private void put(Profile profile, int failed) {
    writes.add(profile);
    failures += failed;
    String key = String.join("|", profile.key());
    if (profile.excluded()) {
      table.remove(key);
    } else if (profile.changed() == null) {
      table.put(key, profile.values().clone());
    } else {
      profile.changed().stream().forEach(i -> table.get(key)[i] = profile.values()[i]);
    }
  }
}
