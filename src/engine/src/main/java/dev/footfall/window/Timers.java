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
 * One timer for each key that has state, which also makes this the list of keys.
 *
 * <p>Flink's timers are not used: on the heap they grow with the keys, and in RocksDB each is a
 * write and a delete. Here each shard has a tree from (instant, serial number) to key, under its
 * anchor and with negative page numbers. New timers land together at the end of their instant, so
 * many share each page write. The root holds the version, the last page and serial number, and the
 * top page.
 */
final class Timers {
  private static final long ROOT = -1;

  /** A timer's name, which orders it within its shard, and its key. */
  @SuppressWarnings("ArrayRecordComponent")
  record Timer(byte[] name, long due, String key) {}

  private static final class Shard extends PageSet {
    long serial;
    boolean dirty;

    /** No timer is due before this. */
    long earliest = Long.MIN_VALUE;

    Shard(String anchor, byte[] top, long lastPage, long serial) {
      super(anchor, new PageBuffer(top, new int[] {top.length}), lastPage);
      this.serial = serial;
    }
  }

  private final PageStore store;
  private final KeyGroupLayout layout;
  private final List<Shard> shards = new ArrayList<>();
  private final TreeReader reader;
  private final TreeWriter writer;
  private final ByteWriter name = new ByteWriter();
  private final ByteWriter value = new ByteWriter();
  private int turn;

  Timers(PageStore store, KeyGroupLayout layout, PageCache pages) {
    this.store = store;
    this.layout = layout;
    reader = new TreeReader(pages);
    writer = new TreeWriter(pages);
    layout.anchors().forEach(anchor -> shards.add(read(anchor, store.read(anchor, ROOT))));
  }

  int shards() {
    return shards.size();
  }

  void set(KeyState state, long due) {
    if (state.timer != KeyState.NO_TIMER && state.due == due) {
      return;
    }
    cancel(state);
    Shard shard = shards.get(layout.of(state.key()));
    state.due = due;
    state.timer = shard.serial++;
    writer.find(shard, 0, name(state));
    writer.put(name, value.clear().write(state.key().getBytes(UTF_8)));
    shard.earliest = Math.min(shard.earliest, due);
    shard.dirty = true;
  }

  void cancel(KeyState state) {
    if (state.timer == KeyState.NO_TIMER) {
      return;
    }
    Shard shard = shards.get(layout.of(state.key()));
    if (writer.find(shard, 0, name(state)) == null) {
      throw new IllegalStateException("Window state lacks the timer of a key");
    }
    writer.remove();
    state.timer = KeyState.NO_TIMER;
    shard.dirty = true;
  }

  /** Some of the timers that are due, from each shard in turn; none if none is. */
  List<Timer> due(long clock, int most) {
    List<Timer> due = new ArrayList<>();
    for (int tried = 0; tried < shards.size() && due.isEmpty(); tried++) {
      turn = (turn + 1) % shards.size();
      Shard shard = shards.get(turn);
      if (shard.earliest <= clock) {
        ByteReader first = reader.firstKey(shard, 0);
        shard.earliest = first == null ? TimeWindow.NEVER : first.readOrdered();
      }
      if (shard.earliest <= clock) {
        after(turn, null, most).stream().filter(timer -> timer.due() <= clock).forEach(due::add);
      }
    }
    return due;
  }

  /** A shard's next timers, in order. */
  List<Timer> after(int shard, @Nullable Timer last, int most) {
    ByteWriter from = last == null ? null : name.clear().write(last.name()).write(0);
    List<Timer> timers = new ArrayList<>();
    for (TreeReader.Entry entry : reader.scan(shards.get(shard), 0, from, most)) {
      long due = ByteReader.of(entry.key()).readOrdered();
      timers.add(new Timer(entry.key(), due, new String(entry.value(), UTF_8)));
    }
    return timers;
  }

  void flush() {
    for (Shard shard : shards) {
      if (shard.dirty && shard.root().isEmpty()) {
        store.delete(shard.key(), ROOT);
      } else if (shard.dirty) {
        value.clear().write(KeyFormat.VERSION);
        shard.root().copyTo(0, value.writeOrdered(shard.lastPage()).writeOrdered(shard.serial));
        store.write(shard.key(), ROOT, value.toArray());
      }
      shard.dirty = false;
    }
  }

  private ByteWriter name(KeyState state) {
    return name.clear().writeOrdered(state.due).writeOrdered(state.timer);
  }

  private static Shard read(String anchor, byte @Nullable [] root) {
    if (root == null) {
      return new Shard(anchor, new byte[0], ROOT, 0);
    }
    ByteReader in = ByteReader.of(root);
    KeyFormat.checkVersion(in.read());
    long lastPage = in.readOrdered();
    long serial = in.readOrdered();
    return new Shard(anchor, in.readRest(), lastPage, serial);
  }
}
