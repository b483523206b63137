package dev.footfall.window;

import dev.footfall.aggregate.MultisetAggregate;
import dev.footfall.aggregate.RetractableAccumulator;
import dev.footfall.time.TimeWindow;
import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import dev.footfall.window.page.PageCache;
import dev.footfall.window.page.TreeReader;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Maintains a {@link MultisetAggregate}. The {@link ItemIndex} has an accumulator for each item
 * that was inside the window when the key was last settled, and the result is computed from it. The
 * timeline has an accumulator for each pair of slice and item that has yet to enter or leave the
 * window. That accumulator is added to the index when its slice enters, and subtracted when its
 * slice expires.
 */
final class MultisetState extends MeasureState {
  private final MultisetAggregate aggregate;
  private final RetractableAccumulator accumulator;
  private final ItemIndex index;
  private final ByteWriter item = new ByteWriter();

  MultisetState(MultisetAggregate aggregate, TimeWindow window, int firstTree, PageCache pages) {
    super(window, firstTree, pages);
    this.aggregate = aggregate;
    accumulator = aggregate.newAccumulator();
    index = new ItemIndex(aggregate, firstTree + 1, pages);
  }

  @Override
  int trees() {
    return 1 + index.trees();
  }

  @Override
  void add(KeyState state, long time, byte[] arguments) {
    if (time < window.start(state.asOf)) {
      return;
    }
    int itemLength = itemLength(arguments);
    boolean inside = time < window.end(state.settledAt);
    if (!inside || !window.lower().isEmpty()) {
      SliceKey.write(window.slice(time), key).write(arguments, 0, itemLength);
      accumulate(
          writer.find(state, timeline, key),
          time,
          bytes.wrap(arguments, itemLength, arguments.length));
      writer.put(key, value);
    }
    if (inside) {
      state.touched |= bit;
      accumulate(null, time, bytes.wrap(arguments, itemLength, arguments.length));
      index.add(state, item.clear().write(arguments, 0, itemLength), written());
    }
  }

  @Override
  boolean retract(KeyState state, long time, byte[] arguments) {
    if (time < window.start(state.asOf)) {
      return true;
    }
    int itemLength = itemLength(arguments);
    accumulate(null, time, bytes.wrap(arguments, itemLength, arguments.length));
    byte[] row = value.toArray();
    boolean inside = time < window.end(state.settledAt);
    if (!inside || !window.lower().isEmpty()) {
      SliceKey.write(window.slice(time), key).write(arguments, 0, itemLength);
      if (!subtractFromSlice(writer.find(state, timeline, key), row)) {
        return false;
      }
    }
    state.touched |= inside ? bit : 0;
    return !inside
        || index.subtract(state, item.clear().write(arguments, 0, itemLength), bytes.wrap(row));
  }

  @Override
  long settle(KeyState state) {
    if (!window.upper().isEmpty()) {
      addEntered(state, window.end(state.settledAt), window.end(state.asOf));
    }
    return expire(state);
  }

  @Override
  @Nullable Object result(KeyState state) {
    return aggregate.result(index.of(state));
  }

  @Override
  void expired(KeyState state, TreeReader.Entry entry) {
    if (slice(entry) < window.end(state.asOf)) {
      index.subtract(state, item(entry), bytes.wrap(entry.value()));
    }
  }

  /** Adds to the index the slices that the upper edge has passed. */
  private void addEntered(KeyState state, long oldEnd, long newEnd) {
    ByteWriter from = SliceKey.before(newEnd, new ByteWriter());
    boolean more = oldEnd < newEnd;
    while (more) {
      List<TreeReader.Entry> entries = reader.scan(state, timeline, from, BATCH);
      for (TreeReader.Entry entry : entries) {
        if (slice(entry) < oldEnd) {
          return;
        }
        index.add(state, item(entry), bytes.wrap(entry.value()));
        if (window.lower().isEmpty()) {
          remove(state, entry);
        }
        from.clear().write(entry.key()).write(0);
      }
      more = entries.size() == BATCH;
    }
  }

  private void accumulate(@Nullable ByteReader earlier, long time, ByteReader arguments) {
    accumulator.clear();
    if (earlier != null) {
      accumulator.merge(earlier);
    }
    accumulator.add(time, arguments);
    accumulator.write(value.clear());
  }

  private boolean subtractFromSlice(@Nullable ByteReader slice, byte[] row) {
    if (slice == null) {
      return false;
    }
    accumulator.clear();
    accumulator.merge(slice);
    accumulator.subtract(bytes.wrap(row));
    if (accumulator.count() == 0) {
      writer.remove();
    } else {
      accumulator.write(value.clear());
      writer.put(key, value);
    }
    return true;
  }

  private int itemLength(byte[] arguments) {
    aggregate.skipItem(bytes.wrap(arguments));
    return bytes.position();
  }

  private ByteReader written() {
    return bytes.wrap(value.array(), 0, value.size());
  }

  private long slice(TreeReader.Entry entry) {
    return SliceKey.read(bytes.wrap(entry.key()));
  }

  private ByteWriter item(TreeReader.Entry entry) {
    return item.clear().write(entry.key(), SliceKey.WIDTH, entry.key().length);
  }
}
