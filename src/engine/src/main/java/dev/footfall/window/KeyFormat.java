package dev.footfall.window;

import dev.footfall.FootfallException;
import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import dev.footfall.window.page.PageBuffer;
import dev.footfall.window.page.PageSet;
import dev.footfall.window.page.TreeWriter;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Serializes the root of a settled key. This is part of the savepoint format. The fields are:
 *
 * <ol>
 *   <li>the format version
 *   <li>the as-of time
 *   <li>the due time and serial number of the key's timer, and then of its later timer. A timer
 *       that is absent has the serial number -1.
 *   <li>the attempt and wall-clock time of the row's last full write
 *   <li>the last page number
 *   <li>for each tree that is not empty, its name, its top page's length and its top page
 * </ol>
 *
 * <p>A tree's <em>name</em> is a number that survives upgrades, unlike its index in memory. The
 * tree of {@link EarlyEvents} is named 0, and a measure's trees are named {@code 1 + slot * PARTS +
 * part}. Version 1 has no later timer and no early events, and each of its names is one less.
 */
final class KeyFormat {
  static final int VERSION = 2;
  static final int EARLY_EVENTS = 0;
  private static final int PARTS = 4;
  private static final Timers.Name NO_TIMER = new Timers.Name(0, -1);

  private final int[] names;
  private final int[] treeByName;
  private final TreeWriter trees;
  private final ByteWriter out = new ByteWriter();
  private final ByteReader in = new ByteReader();
  private final int[] starts;

  /** Creates a format for roots whose sections hold the trees with these names, in this order. */
  KeyFormat(List<Integer> treeNames, TreeWriter trees) {
    this.trees = trees;
    names = treeNames.stream().mapToInt(Integer::intValue).toArray();
    starts = new int[names.length];
    treeByName = new int[Arrays.stream(names).max().orElse(0) + 1];
    Arrays.fill(treeByName, -1);
    for (int tree = 0; tree < names.length; tree++) {
      treeByName[names[tree]] = tree;
    }
  }

  static int treeName(int slot, int part) {
    return 1 + slot * PARTS + part;
  }

  static void checkVersion(int version) {
    if (version < 1 || version > VERSION) {
      throw new FootfallException(
          "The window state has format "
              + version
              + ", which this Footfall cannot read. Run the release that wrote it, or a later one.");
    }
  }

  KeyState empty(String key) {
    return new KeyState(key, new PageBuffer(new byte[0], new int[names.length]), 0);
  }

  byte[] write(KeyState state) {
    out.clear().write(VERSION).writeOrdered(state.asOf);
    writeTimer(state.timer);
    writeTimer(state.laterTimer);
    out.writeFixed(state.fullWriteAttempt, Long.BYTES).writeOrdered(state.fullWriteTime);
    out.writeOrdered(state.lastPage());
    for (int tree = 0; tree < names.length; tree++) {
      int length = state.root().length(tree);
      if (length > 0) {
        state.root().copyTo(tree, out.writeUnsigned(names[tree]).writeUnsigned(length));
      }
    }
    return out.toArray();
  }

  /** Reads a key, and frees the pages of the measures that the view no longer has. */
  KeyState read(String key, byte[] bytes) {
    int version = in.wrap(bytes).read();
    checkVersion(version);
    long asOf = in.readOrdered();
    Timers.Name timer = readTimer();
    Timers.Name laterTimer = version == 1 ? null : readTimer();
    long fullWriteAttempt = in.readFixed(Long.BYTES);
    long fullWriteTime = in.readOrdered();
    long lastPage = in.readOrdered();
    int[] lengths = new int[names.length];
    boolean dropped = locateTrees(key, lengths, version == 1 ? 1 : 0);

    KeyState state = new KeyState(key, gather(bytes, lengths), lastPage);
    state.asOf = asOf;
    state.settledAt = asOf;
    state.timer = timer;
    state.laterTimer = laterTimer;
    state.fullWriteAttempt = fullWriteAttempt;
    state.fullWriteTime = fullWriteTime;
    state.stored = true;
    state.dirty = dropped;
    return state;
  }

  private void writeTimer(Timers.@Nullable Name timer) {
    Timers.Name name = timer == null ? NO_TIMER : timer;
    out.writeOrdered(name.due()).writeOrdered(name.serial());
  }

  private Timers.@Nullable Name readTimer() {
    Timers.Name name = new Timers.Name(in.readOrdered(), in.readOrdered());
    return name.serial() == NO_TIMER.serial() ? null : name;
  }

  private boolean locateTrees(String key, int[] lengths, int nameShift) {
    boolean dropped = false;
    while (in.hasMore()) {
      int name = in.readCount() + nameShift;
      int length = in.readCount();
      int tree = name < treeByName.length ? treeByName[name] : -1;
      if (tree < 0) {
        trees.clear(new PageSet(key, new PageBuffer(in.read(length), new int[] {length}), 0), 0);
        dropped = true;
      } else {
        starts[tree] = in.position();
        lengths[tree] = length;
        in.skip(length);
      }
    }
    return dropped;
  }

  private PageBuffer gather(byte[] stored, int[] lengths) {
    byte[] bytes = new byte[stored.length];
    int end = 0;
    for (int tree = 0; tree < lengths.length; tree++) {
      if (lengths[tree] > 0) {
        System.arraycopy(stored, starts[tree], bytes, end, lengths[tree]);
        end += lengths[tree];
      }
      lengths[tree] = end;
    }
    return new PageBuffer(bytes, lengths);
  }
}
