package dev.footfall.window;

import dev.footfall.time.TimeWindow;
import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import dev.footfall.window.page.PageCache;
import dev.footfall.window.page.TreeReader;
import dev.footfall.window.page.TreeWriter;
import java.util.List;
import java.util.function.IntPredicate;

/**
 * The events of a key that are not yet before its T. They wait in a tree of their own.
 *
 * <p>An entry's key is the event's time and a serial number. Its value has the slot and the input
 * of each measure that the event counts in, since the places of measures and inputs change with an
 * upgrade.
 */
final class EarlyEvents {
  private final List<MeasureState> measures;
  private final int[] inputs;
  private final List<Integer> slots;
  private final int tree;
  private final TreeReader reader;
  private final TreeWriter writer;
  private final ByteWriter key = new ByteWriter();
  private final ByteWriter value = new ByteWriter();

  /** Takes each measure's input and slot. */
  EarlyEvents(
      List<MeasureState> measures, int[] inputs, List<Integer> slots, int tree, PageCache pages) {
    this.measures = measures;
    this.inputs = inputs;
    this.slots = slots;
    this.tree = tree;
    reader = new TreeReader(pages);
    writer = new TreeWriter(pages);
  }

  /** Keeps an event for the measures at some places. */
  void add(KeyState state, AggregateInput event, IntPredicate places) {
    value.clear();
    for (int place = 0; place < inputs.length; place++) {
      byte[] input = event.inputs()[inputs[place]];
      if (input != null && places.test(place)) {
        value.writeUnsigned(slots.get(place)).writeUnsigned(input.length).write(input);
      }
    }
    long serial = nextSerial(state, event.time());
    writer.find(state, tree, key.clear().writeOrdered(event.time()).writeOrdered(serial));
    writer.put(key, value);
  }

  /**
   * The least T at which one of the key's events counts; {@link TimeWindow#NEVER} if none waits.
   */
  long due(KeyState state) {
    ByteReader first = state.root().length(tree) == 0 ? null : reader.firstKey(state, tree);
    return first == null ? TimeWindow.NEVER : first.readOrdered() + 1;
  }

  /** Hands the measures the events that are now before the key's T, and returns {@link #due}. */
  long release(KeyState state) {
    long due = due(state);
    while (due <= state.asOf) {
      TreeReader.Entry entry = reader.scan(state, tree, null, 1).get(0);
      writer.find(state, tree, key.clear().write(entry.key()));
      writer.remove();
      count(state, due - 1, ByteReader.of(entry.value()));
      due = due(state);
    }
    return due;
  }

  private void count(KeyState state, long time, ByteReader parts) {
    while (parts.hasMore()) {
      int place = slots.indexOf(parts.readCount());
      byte[][] input = {parts.read(parts.readCount())};
      // An upgrade may have dropped the measure meanwhile.
      if (place >= 0) {
        measures.get(place).add(state, List.of(new AggregateInput(state.key(), time, input)), 0);
      }
    }
  }

  private long nextSerial(KeyState state, long time) {
    byte[] last = reader.keyBelow(state, tree, key.clear().writeOrdered(time + 1));
    if (last == null) {
      return 0;
    }
    ByteReader name = ByteReader.of(last);
    return name.readOrdered() == time ? name.readOrdered() + 1 : 0;
  }
}
