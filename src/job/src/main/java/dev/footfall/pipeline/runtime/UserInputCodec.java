package dev.footfall.pipeline.runtime;

import dev.footfall.pipeline.wire.Codec;
import dev.footfall.pipeline.wire.Texts;
import dev.footfall.schema.EventTable;
import dev.footfall.store.meta.HistoryExtent;
import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** Serializes a {@link UserInput} for the network. This is the per-event path. */
public record UserInputCodec(
    EvaluatedEventCodec events, WindowInputCodec inputs, Codec<JoinInput> joins)
    implements Codec<UserInput> {
  private static final int EVENT = 0;
  private static final int START = 1;
  private static final int JOIN = 2;
  private static final int STORED_ROW = 3;
  private static final int JOINED = 4;
  private static final int FIRST_VIEW = 5;

  public UserInputCodec(List<EventTable> tables) {
    this(tables, new EvaluatedEventCodec(tables.stream().map(EventTable::fields).toList()));
  }

  private UserInputCodec(List<EventTable> tables, EvaluatedEventCodec events) {
    this(events, new WindowInputCodec(), new JoinInputCodec(tables, events));
  }

  @Override
  public void write(UserInput record, ByteWriter out) {
    if (record instanceof UserInput.ForView forView) {
      Texts.write(forView.user(), out.writeUnsigned((long) forView.view() + FIRST_VIEW));
      inputs.write(forView.input(), out);
    } else if (record instanceof UserInput.Start start) {
      writeStart(start, out.write(START));
    } else if (record instanceof JoinInput join) {
      joins.write(join, out.write(JOIN));
    } else if (record instanceof UserInput.StoredRow row) {
      events.write(row.version(), out.write(STORED_ROW));
    } else if (record instanceof UserInput.Joined joined) {
      Texts.write(joined.user(), out.write(JOINED));
      out.writeSized(joined.rowKey()).writeOrdered(joined.cellTimestamp());
      EvaluatedEventCodec.writeJoined(joined.rows(), out);
    } else {
      events.write((EvaluatedEvent) record, out.write(EVENT));
    }
  }

  @Override
  public UserInput read(ByteReader in) {
    int tag = in.readCount();
    return switch (tag) {
      case EVENT -> events.read(in);
      case START -> readStart(in);
      case JOIN -> joins.read(in);
      case STORED_ROW -> new UserInput.StoredRow(events.read(in));
      case JOINED ->
          new UserInput.Joined(
              Texts.read(in), in.readSized(), in.readOrdered(), EvaluatedEventCodec.readJoined(in));
      default -> new UserInput.ForView(Texts.read(in), tag - FIRST_VIEW, inputs.read(in));
    };
  }

  private static void writeStart(UserInput.Start start, ByteWriter out) {
    HistoryExtent held = start.held();
    Texts.write(start.user(), out.writeUnsigned(start.table()));
    out.writeUnsigned(held.whole().size());
    held.whole().forEach(origin -> Texts.write(origin, out));
    Texts.write(held.origin(), out);
    out.writeUnsigned(held.below().size());
    held.below().forEach((partition, offset) -> out.writeUnsigned(partition).writeOrdered(offset));
    out.writeOrdered(start.idsSince())
        .writeOrdered(start.storedUntil())
        .write(start.filling() ? 1 : 0);
  }

  private static UserInput.Start readStart(ByteReader in) {
    int table = in.readCount();
    String anchor = Texts.read(in);
    Set<String> whole = new TreeSet<>();
    for (int left = in.readCount(); left > 0; left--) {
      whole.add(Texts.read(in));
    }
    String origin = Texts.read(in);
    Map<Integer, Long> below = new TreeMap<>();
    for (int left = in.readCount(); left > 0; left--) {
      below.put(in.readCount(), in.readOrdered());
    }
    return new UserInput.Start(
        anchor,
        table,
        new HistoryExtent(whole, origin, below),
        in.readOrdered(),
        in.readOrdered(),
        in.read() == 1);
  }
}
