package dev.footfall.window;

import dev.footfall.feature.Branch;
import dev.footfall.feature.View;
import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import dev.footfall.window.page.PageCache;
import dev.footfall.window.page.TreeWriter;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/**
 * Knows which keys have a row, in a view that groups a keyed table once. As in SQL, a key loses its
 * row when the last of the table's rows leaves it. The measures alone cannot tell, because a row
 * may pass none of their filters.
 *
 * <p>One tree has a single entry with the number of the key's rows for each measure's slot. The
 * numbers differ only during a fill, which sends each row again for the new measures. A second tree
 * has an entry if the key has had an event, which keeps its row as in any view of events.
 */
final class Presence {
  private static final int TREES = 2;

  private final int[] slots;
  private final long[] counts;
  private final int rows;
  private final int events;
  private final TreeWriter writer;
  private final ByteWriter noBytes = new ByteWriter();
  private final ByteWriter value = new ByteWriter();

  /** Adds its trees to the root, which must have those of the measures and no others. */
  Presence(View view, Slots slots, RootFormat.Builder root, PageCache pages) {
    this.slots = view.fingerprints().stream().mapToInt(slots::of).toArray();
    counts = new long[this.slots.length];
    rows = root.add(slots.of(Slots.PRESENCE), TREES);
    events = rows + 1;
    writer = new TreeWriter(pages);
  }

  /** A view with inner groups or ranked rows counts those instead. */
  static boolean isNeededBy(View view) {
    return view.nesting().levels().isEmpty() && view.branches().stream().anyMatch(Branch::keyed);
  }

  boolean hasRow(KeyState state) {
    for (int tree = events; tree >= 0; tree--) {
      if (state.root().length(tree) > 0) {
        return true;
      }
    }
    return false;
  }

  /** Whether the key has no other state than the note that it has had an event. */
  boolean onlyHadEvents(KeyState state, int trees) {
    for (int tree = 0; tree < trees; tree++) {
      if (tree != events && state.root().length(tree) > 0) {
        return false;
      }
    }
    return true;
  }

  void noteEvent(KeyState state) {
    if (state.root().length(events) == 0) {
      writer.find(state, events, noBytes);
      writer.put(noBytes, noBytes);
    }
  }

  /** Counts the rows that enter and leave. This is the per-change path. */
  void count(KeyState state, List<RowChange.Part> parts) {
    Arrays.fill(counts, 0);
    for (RowChange.Part part : parts) {
      BitSet named = part.measures();
      for (int i = 0; i < counts.length; i++) {
        counts[i] += named != null && !named.get(i) ? 0 : part.enters() ? 1 : -1;
      }
    }
    for (long count : counts) {
      if (count != 0) {
        addToStored(state);
        return;
      }
    }
  }

  /** Forgets the numbers of the measures that the view no longer has. */
  void prune(KeyState state) {
    Arrays.fill(counts, 0);
    addToStored(state);
  }

  private void addToStored(KeyState state) {
    ByteReader stored = writer.find(state, rows, noBytes);
    while (stored != null && stored.hasMore()) {
      int slot = stored.readCount();
      long count = stored.readUnsigned();
      for (int i = 0; i < slots.length; i++) {
        counts[i] += slots[i] == slot ? count : 0;
      }
    }
    value.clear();
    for (int i = 0; i < slots.length; i++) {
      if (counts[i] > 0) {
        value.writeUnsigned(slots[i]).writeUnsigned(counts[i]);
      }
    }
    if (value.size() > 0) {
      writer.put(noBytes, value);
    } else if (stored != null) {
      writer.remove();
    }
  }
}
