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
 * Holds the events that are dated at or after their key's as-of time, in a separate tree of the
 * key, until the as-of time passes them. Counting such an event immediately would move the as-of
 * time into the future and expire the key's other events too soon.
 *
 * <p>An entry's key is the event's time and a serial number. Its value lists the slot (see {@link
 * Slots}) and the arguments of each measure that the event counts in. Slots are used because the
 * indexes of measures and inputs can change with an upgrade.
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

  /** The parameters {@code inputs} and {@code slots} give each measure's input index and slot. */
  EarlyEvents(
      List<MeasureState> measures, int[] inputs, List<Integer> slots, int tree, PageCache pages) {
    this.measures = measures;
    this.inputs = inputs;
    this.slots = slots;
    this.tree = tree;
    reader = new TreeReader(pages);
    writer = new TreeWriter(pages);
  }

  /** Stores an event for the measures whose indexes pass the test. */
  void add(KeyState state, AggregateInput event, IntPredicate measureIndexes) {
    value.clear();
    for (int measure = 0; measure < inputs.length; measure++) {
      byte[] input = event.inputs()[inputs[measure]];
      if (input != null && measureIndexes.test(measure)) {
        value.writeUnsigned(slots.get(measure)).writeUnsigned(input.length).write(input);
      }
    }
    long serial = nextSerial(state, event.time());
    writer.find(state, tree, key.clear().writeOrdered(event.time()).writeOrdered(serial));
    writer.put(key, value);
  }

  /** Returns the first as-of time at which a waiting event counts, or {@link TimeWindow#NEVER}. */
  long due(KeyState state) {
    ByteReader first = state.root().length(tree) == 0 ? null : reader.firstKey(state, tree);
    return first == null ? TimeWindow.NEVER : first.readOrdered() + 1;
  }

  /**
   * Moves the events that are before the key's as-of time into the measures, and returns {@link
   * #due} for the rest.
   */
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
      int measure = slots.indexOf(parts.readCount());
      byte[][] input = {parts.read(parts.readCount())};
      // An upgrade may have dropped the measure while the event was waiting.
      if (measure >= 0) {
        measures.get(measure).add(state, List.of(new AggregateInput(state.key(), time, input)), 0);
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
