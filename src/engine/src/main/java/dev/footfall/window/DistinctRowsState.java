package dev.footfall.window;

import dev.footfall.aggregate.AggregateCall;
import dev.footfall.aggregate.MergeableAggregate;
import dev.footfall.time.TimeWindow;
import dev.footfall.value.ByteReader;
import dev.footfall.window.page.PageCache;

/**
 * Lets rows be taken out of an aggregate that cannot subtract, such as {@code MAX}. The timeline
 * has an entry for each distinct row, with the number of its copies. An entry's key is the row's
 * slice, or its exact time if the aggregate reads that, followed by its arguments.
 */
final class DistinctRowsState extends MergedState {
  private final boolean readsTime;

  /**
   * The {@code FIRST_} and {@code LAST_} functions compare times without a sign, and the time of a
   * group can be before 1970.
   */
  private final long timeShift;

  DistinctRowsState(AggregateCall call, TimeWindow window, int tree, PageCache pages) {
    super(call, window, tree, pages);
    readsTime = call.function().readsTime();
    timeShift = call.function().takesEventTime() ? 0 : -SliceKey.OLDEST;
  }

  @Override
  void add(KeyState state, long time, byte[] arguments) {
    change(state, time, arguments, 1);
  }

  @Override
  boolean retract(KeyState state, long time, byte[] arguments) {
    return change(state, time, arguments, -1);
  }

  @Override
  void merge(MergeableAggregate into, ByteReader entryKey, ByteReader entryValue) {
    into.addCopies(SliceKey.read(entryKey) + timeShift, entryKey, entryValue.readUnsigned());
  }

  private boolean change(KeyState state, long time, byte[] arguments, int sign) {
    if (time < window.start(state.asOf)) {
      return true;
    }
    SliceKey.write(readsTime ? time : window.slice(time), key).write(arguments);
    ByteReader entry = writer.find(state, timeline, key);
    long copies = sign + (entry == null ? 0 : entry.readUnsigned());
    if (copies > 0) {
      writer.put(key, value.clear().writeUnsigned(copies));
    } else if (copies == 0) {
      writer.remove();
    }
    state.touched |= bit;
    return copies >= 0;
  }
}
