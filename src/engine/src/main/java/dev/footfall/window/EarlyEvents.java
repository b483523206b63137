package dev.footfall.window;

import dev.footfall.feature.View;
import dev.footfall.time.TimeWindow;
import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import dev.footfall.window.page.PageCache;
import dev.footfall.window.page.TreeReader;
import dev.footfall.window.page.TreeWriter;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Holds the events that are dated at or after their key's as-of time, in a separate tree of the
 * key, until the as-of time passes them. Counting such an event immediately would move the as-of
 * time into the future and expire the key's other events too soon.
 *
 * <p>An entry's key is the event's time and a serial number. Its value has the number of its inner
 * groups' keys and those keys. It then lists the slot (see {@link Slots}) and the arguments of each
 * measure that the event counts in. Slots are used because the indexes of measures and inputs can
 * change with an upgrade.
 *
 * <p>The parts of a {@link RowChange} wait here too, under the change's time. A part's key goes on
 * with a byte that is 1 if the row enters, the row's own time, and the slots of the measures that
 * it names.
 */
@SuppressWarnings("ByteBufferBackingArray")
final class EarlyEvents {
  /** An entry's key, without its serial number. */
  private record Name(long since, boolean ofRow, boolean enters, long time, List<Integer> slots) {
    static Name read(byte[] key) {
      ByteReader in = ByteReader.of(key);
      long since = in.readOrdered();
      in.readOrdered();
      if (!in.hasMore()) {
        return new Name(since, false, true, since, List.of());
      }
      Name name = new Name(since, true, in.read() == 1, in.readOrdered(), new ArrayList<>());
      while (in.hasMore()) {
        name.slots.add(in.readCount());
      }
      return name;
    }
  }

  /** An entry's value. The buffers each wrap a whole array. */
  private record Waiting(List<ByteBuffer> groupKeys, Map<Integer, ByteBuffer> bySlot) {
    static Waiting read(ByteReader in) {
      Waiting event = new Waiting(new ArrayList<>(), new TreeMap<>());
      for (int left = in.readCount(); left > 0; left--) {
        event.groupKeys.add(ByteBuffer.wrap(in.readSized()));
      }
      while (in.hasMore()) {
        event.bySlot.put(in.readCount(), ByteBuffer.wrap(in.readSized()));
      }
      return event;
    }

    ByteWriter write(ByteWriter out) {
      out.writeUnsigned(groupKeys.size());
      groupKeys.forEach(groupKey -> out.writeSized(groupKey.array()));
      bySlot.forEach((slot, arguments) -> out.writeUnsigned(slot).writeSized(arguments.array()));
      return out;
    }
  }

  private final Aggregation aggregation;
  private final @Nullable Presence presence;
  private final Inputs inputs;
  private final List<Integer> slots;
  private final int tree;
  private final TreeReader reader;
  private final TreeWriter writer;
  private final ByteWriter key = new ByteWriter();
  private final ByteWriter value = new ByteWriter();

  EarlyEvents(
      View view,
      Slots slots,
      Aggregation aggregation,
      @Nullable Presence presence,
      int tree,
      PageCache pages) {
    this.presence = presence;
    this.aggregation = aggregation;
    this.slots = view.measures().stream().map(measure -> slots.of(measure.fingerprint())).toList();
    this.tree = tree;
    inputs = Inputs.of(view);
    reader = new TreeReader(pages);
    writer = new TreeWriter(pages);
  }

  /** Stores an event for the measures at these indexes. */
  void add(KeyState state, AggregateInput event, BitSet measures) {
    find(state, event.time(), nextSerial(state, event.time()));
    writer.put(key, waiting(event, measures).write(value.clear()));
  }

  /** Stores the parts of a change that counts after this time. {@code all} has every measure. */
  void add(KeyState state, long since, List<RowChange.Part> parts, BitSet all) {
    long serial = nextSerial(state, since);
    for (RowChange.Part part : parts) {
      key.clear().writeOrdered(since).writeOrdered(serial++);
      key.write(part.enters() ? 1 : 0).writeOrdered(part.input().time());
      BitSet measures = Objects.requireNonNullElse(part.measures(), all);
      measures.stream().forEach(measure -> key.writeUnsigned(slots.get(measure)));
      writer.find(state, tree, key);
      writer.put(key, waiting(part.input(), measures).write(value.clear()));
    }
  }

  /**
   * Returns the time under which a change must wait so that none of its rows leaves before it has
   * entered, or else its own time. It need not wait for the changes of other rows.
   */
  long notBefore(KeyState state, long since, List<RowChange.Part> parts) {
    if (state.root().length(tree) == 0 || parts.stream().allMatch(RowChange.Part::enters)) {
      return since;
    }
    long latest = since;
    key.clear().writeOrdered(since + 1);
    for (TreeReader.Entry entry : reader.scan(state, tree, key, Integer.MAX_VALUE)) {
      Name name = Name.read(entry.key());
      for (RowChange.Part part : parts) {
        if (name.enters()
            && name.ofRow()
            && !part.enters()
            && name.time() == part.input().time()
            && holds(Waiting.read(ByteReader.of(entry.value())), part.input())) {
          latest = name.since();
        }
      }
    }
    return latest;
  }

  /**
   * Takes a waiting event out of the measures at these indexes. Returns false if it is not waiting.
   */
  boolean retract(KeyState state, AggregateInput event, BitSet measures) {
    Waiting unwanted = waiting(event, measures);
    for (long serial = nextSerial(state, event.time()) - 1; serial >= 0; serial--) {
      ByteReader entry = find(state, event.time(), serial);
      if (entry == null) {
        continue;
      }
      Waiting stored = Waiting.read(entry);
      if (stored.groupKeys().equals(unwanted.groupKeys())
          && stored.bySlot().entrySet().containsAll(unwanted.bySlot().entrySet())) {
        stored.bySlot().keySet().removeAll(unwanted.bySlot().keySet());
        writer.put(key, stored.write(value.clear()));
        return true;
      }
    }
    return unwanted.bySlot().isEmpty();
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
      count(state, Name.read(entry.key()), Waiting.read(ByteReader.of(entry.value())));
      due = due(state);
    }
    return due;
  }

  /** Whether the entry has the row's arguments in all of its measures that the view still has. */
  private boolean holds(Waiting entry, AggregateInput row) {
    BitSet all = new BitSet();
    all.set(0, slots.size());
    Waiting whole = waiting(row, all);
    entry.bySlot().keySet().retainAll(slots);
    return whole.groupKeys().equals(entry.groupKeys())
        && whole.bySlot().entrySet().containsAll(entry.bySlot().entrySet());
  }

  private void count(KeyState state, Name name, Waiting event) {
    int first = inputs.examples().size();
    byte[] @Nullable [] values = new byte[first + event.groupKeys().size()][];
    for (int i = first; i < values.length; i++) {
      values[i] = event.groupKeys().get(i - first).array();
    }
    BitSet measures = new BitSet();
    event
        .bySlot()
        .forEach(
            (slot, arguments) -> {
              int measure = slots.indexOf(slot);
              // An upgrade may have dropped the measure while the event was waiting.
              if (measure >= 0) {
                measures.set(measure);
                values[inputs.ofMeasure().get(measure)] = arguments.array();
              }
            });
    AggregateInput input = new AggregateInput(state.key(), name.time(), values);
    if (!measures.isEmpty()) {
      aggregation.change(state, input, name.enters(), measures);
    }
    if (presence != null && name.ofRow()) {
      BitSet named = new BitSet();
      name.slots().stream().map(slots::indexOf).filter(index -> index >= 0).forEach(named::set);
      presence.count(state, List.of(new RowChange.Part(input, name.enters(), named, name.since())));
    } else if (presence != null) {
      presence.noteEvent(state);
    }
  }

  private Waiting waiting(AggregateInput event, BitSet measures) {
    Map<Integer, ByteBuffer> bySlot = new TreeMap<>();
    for (int measure : measures.stream().toArray()) {
      byte[] input = event.inputs()[inputs.ofMeasure().get(measure)];
      if (input != null) {
        bySlot.put(slots.get(measure), ByteBuffer.wrap(input));
      }
    }
    return new Waiting(
        Arrays.stream(event.inputs()).skip(inputs.examples().size()).map(ByteBuffer::wrap).toList(),
        bySlot);
  }

  private @Nullable ByteReader find(KeyState state, long time, long serial) {
    return writer.find(state, tree, key.clear().writeOrdered(time).writeOrdered(serial));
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
