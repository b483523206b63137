package dev.footfall.window;

import dev.footfall.aggregate.AggregateCall;
import dev.footfall.aggregate.MergeableAggregate;
import dev.footfall.aggregate.RetractableAccumulator;
import dev.footfall.time.TimeWindow;
import dev.footfall.value.ByteReader;
import dev.footfall.window.page.PageCache;
import dev.footfall.window.page.TreeReader;
import java.util.List;

/**
 * Keeps a partial result for each slice that holds events. It can take a row out only if the
 * aggregate is a {@link RetractableAccumulator}, or if the row has left no trace, as when it is not
 * the maximum of its slice.
 */
final class MergeableState extends MergedState {
  private static final long NO_SLICE = Long.MAX_VALUE;

  /**
   * Whether the slices inside the window can be merged into one, because they never expire and the
   * aggregate does not need them apart.
   */
  private final boolean compacts;

  MergeableState(AggregateCall call, TimeWindow window, int tree, PageCache pages) {
    super(call, window, tree, pages);
    compacts =
        window.lower().isEmpty()
            && !window.upper().isEmpty()
            && aggregate.slice(0) == Long.MIN_VALUE;
  }

  @Override
  void add(KeyState state, List<AggregateInput> events, int input) {
    long start = window.start(state.asOf);
    long loaded = NO_SLICE;
    for (int i = 0; i < events.size(); i++) {
      long time = events.get(i).time();
      byte[] arguments = events.get(i).inputs()[input];
      if (arguments != null && time >= start) {
        loaded = switchSlice(state, loaded, slice(state, time));
        aggregate.add(time, bytes.wrap(arguments));
      }
    }
    if (loaded != NO_SLICE) {
      save();
      state.touched |= bit;
    }
  }

  @Override
  void add(KeyState state, long time, byte[] arguments) {
    if (time >= window.start(state.asOf)) {
      load(state, slice(state, time));
      aggregate.add(time, bytes.wrap(arguments));
      save();
      state.touched |= bit;
    }
  }

  @Override
  boolean retract(KeyState state, long time, byte[] arguments) {
    if (time < window.start(state.asOf)) {
      return true;
    }
    if (!(aggregate instanceof RetractableAccumulator total)) {
      return load(state, slice(state, time)) && !aggregate.mayDependOn(time, bytes.wrap(arguments));
    }
    aggregate.clear();
    aggregate.add(time, bytes.wrap(arguments));
    aggregate.write(value.clear());
    if (!load(state, slice(state, time))) {
      return false;
    }
    total.subtract(bytes.wrap(value.array(), 0, value.size()));
    if (total.count() == 0) {
      writer.remove();
    } else {
      save();
    }
    state.touched |= bit;
    return true;
  }

  @Override
  long settle(KeyState state) {
    if (compacts && state.root().length(timeline) > 0) {
      compact(state);
    }
    return super.settle(state);
  }

  @Override
  void merge(MergeableAggregate into, ByteReader entryKey, ByteReader entryValue) {
    into.merge(entryValue);
  }

  private long slice(KeyState state, long time) {
    return compacts && time < window.end(state.settledAt)
        ? SliceKey.OLDEST
        : Math.max(window.slice(time), aggregate.slice(time));
  }

  private void compact(KeyState state) {
    List<TreeReader.Entry> inside;
    do {
      inside = reader.scan(state, timeline, SliceKey.before(window.end(state.asOf), key), BATCH);
      for (TreeReader.Entry entry : inside) {
        if (SliceKey.read(bytes.wrap(entry.key())) != SliceKey.OLDEST) {
          remove(state, entry);
          load(state, SliceKey.OLDEST);
          aggregate.merge(bytes.wrap(entry.value()));
          save();
        }
      }
    } while (inside.size() == BATCH);
  }

  /** Switches to a slice. Consecutive events of one slice share one load and one save. */
  private long switchSlice(KeyState state, long loaded, long slice) {
    if (slice != loaded) {
      if (loaded != NO_SLICE) {
        save();
      }
      load(state, slice);
    }
    return slice;
  }

  /** Sets the aggregate to a slice's partial result, and returns whether there is one. */
  private boolean load(KeyState state, long slice) {
    ByteReader partial = writer.find(state, timeline, SliceKey.write(slice, key));
    aggregate.clear();
    if (partial != null) {
      aggregate.merge(partial);
    }
    return partial != null;
  }

  private void save() {
    aggregate.write(value.clear());
    writer.put(key, value);
  }
}
