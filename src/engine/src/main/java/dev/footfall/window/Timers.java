package dev.footfall.window;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.footfall.time.TimeWindow;
import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import dev.footfall.window.page.PageBuffer;
import dev.footfall.window.page.PageCache;
import dev.footfall.window.page.PageSet;
import dev.footfall.window.page.PageStore;
import dev.footfall.window.page.TreeReader;
import dev.footfall.window.page.TreeWriter;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one or two timers for each key that has state, and so also serves as the list of all keys.
 *
 * <p>Flink's timers are not used: on the heap they grow with the number of keys, and in RocksDB
 * each costs a write and a delete. Here, each key group has a tree from (due time, serial number)
 * to key. A new timer sorts after the others with the same due time, so many timers share each page
 * write.
 *
 * <p>The tree is stored under the group's anchor key. Its page numbers are negative, so that they
 * cannot collide with the anchor's own pages. Its root holds the format version, the last page
 * number, the next serial number and the top page.
 */
final class Timers {
  private static final long ROOT = -1;

  /** A timer's key in the tree, which orders it within its key group. */
  record Name(long due, long serial) {}

  record Timer(Name name, String key) {}

  private static final class KeyGroup extends PageSet {
    long serial;
    boolean dirty;

    /** No timer is due before this. */
    long earliest = Long.MIN_VALUE;

    KeyGroup(String anchor, byte[] top, long lastPage, long serial) {
      super(anchor, new PageBuffer(top, new int[] {top.length}), lastPage);
      this.serial = serial;
    }
  }

  private final PageStore store;
  private final KeyGroupLayout layout;
  private final List<KeyGroup> keyGroups = new ArrayList<>();
  private final TreeReader reader;
  private final TreeWriter writer;
  private final ByteWriter encodedName = new ByteWriter();
  private final ByteWriter value = new ByteWriter();
  private int turn;

  Timers(PageStore store, KeyGroupLayout layout, PageCache pages) {
    this.store = store;
    this.layout = layout;
    reader = new TreeReader(pages);
    writer = new TreeWriter(pages);
    reload();
  }

  /** Reads the key groups' roots from the store, and drops any change that was not flushed. */
  void reload() {
    keyGroups.clear();
    layout.anchors().forEach(anchor -> keyGroups.add(read(anchor, store.read(anchor, ROOT))));
  }

  int keyGroupCount() {
    return keyGroups.size();
  }

  /**
   * Makes the key due at this time. If that is sooner than before, the old timer is kept as the
   * key's later timer: its page is seldom cached, and the key usually comes back to it.
   */
  void set(KeyState state, long due) {
    if (state.timer != null && state.timer.due() == due) {
      return;
    }
    if (state.timer != null && state.laterTimer == null && due < state.timer.due()) {
      state.laterTimer = state.timer;
    } else {
      remove(state, state.timer);
    }
    Name later = state.laterTimer;
    if (later != null && later.due() <= due) {
      state.laterTimer = null;
      if (later.due() == due) {
        state.timer = later;
        return;
      }
      remove(state, later);
    }
    state.timer = add(state, due);
  }

  void cancel(KeyState state) {
    remove(state, state.timer);
    remove(state, state.laterTimer);
    state.timer = null;
    state.laterTimer = null;
  }

  /** Returns some due timers of one key group, taking the groups in turn. Empty if none is due. */
  List<Timer> due(long clock, int limit) {
    List<Timer> due = new ArrayList<>();
    for (int tried = 0; tried < keyGroups.size() && due.isEmpty(); tried++) {
      turn = (turn + 1) % keyGroups.size();
      KeyGroup keyGroup = keyGroups.get(turn);
      if (keyGroup.earliest <= clock) {
        ByteReader first = reader.firstKey(keyGroup, 0);
        keyGroup.earliest = first == null ? TimeWindow.NEVER : first.readOrdered();
      }
      if (keyGroup.earliest <= clock) {
        after(turn, null, limit).stream()
            .filter(timer -> timer.name().due() <= clock)
            .forEach(due::add);
      }
    }
    return due;
  }

  /**
   * Returns a key group's timers after {@code last} in order, or its first ones if that is null.
   */
  List<Timer> after(int keyGroup, @Nullable Timer last, int limit) {
    ByteWriter from = last == null ? null : encode(last.name()).write(0);
    List<Timer> timers = new ArrayList<>();
    for (TreeReader.Entry entry : reader.scan(keyGroups.get(keyGroup), 0, from, limit)) {
      ByteReader in = ByteReader.of(entry.key());
      timers.add(
          new Timer(
              new Name(in.readOrdered(), in.readOrdered()), new String(entry.value(), UTF_8)));
    }
    return timers;
  }

  void flush() {
    for (KeyGroup keyGroup : keyGroups) {
      if (keyGroup.dirty && keyGroup.root().isEmpty()) {
        store.delete(keyGroup.key(), ROOT);
      } else if (keyGroup.dirty) {
        value.clear().write(KeyFormat.VERSION);
        keyGroup
            .root()
            .copyTo(0, value.writeOrdered(keyGroup.lastPage()).writeOrdered(keyGroup.serial));
        store.write(keyGroup.key(), ROOT, value.toArray());
      }
      keyGroup.dirty = false;
    }
  }

  private Name add(KeyState state, long due) {
    KeyGroup keyGroup = keyGroups.get(layout.indexOf(state.key()));
    Name name = new Name(due, keyGroup.serial++);
    writer.find(keyGroup, 0, encode(name));
    writer.put(encodedName, value.clear().write(state.key().getBytes(UTF_8)));
    keyGroup.earliest = Math.min(keyGroup.earliest, due);
    keyGroup.dirty = true;
    return name;
  }

  private void remove(KeyState state, @Nullable Name name) {
    if (name == null) {
      return;
    }
    KeyGroup keyGroup = keyGroups.get(layout.indexOf(state.key()));
    if (writer.find(keyGroup, 0, encode(name)) == null) {
      throw new IllegalStateException("Window state lacks the timer of a key");
    }
    writer.remove();
    keyGroup.dirty = true;
  }

  private ByteWriter encode(Name name) {
    return encodedName.clear().writeOrdered(name.due()).writeOrdered(name.serial());
  }

  private static KeyGroup read(String anchor, byte @Nullable [] root) {
    if (root == null) {
      return new KeyGroup(anchor, new byte[0], ROOT, 0);
    }
    ByteReader in = ByteReader.of(root);
    KeyFormat.checkVersion(in.read());
    long lastPage = in.readOrdered();
    long serial = in.readOrdered();
    return new KeyGroup(anchor, in.readRest(), lastPage, serial);
  }
}
