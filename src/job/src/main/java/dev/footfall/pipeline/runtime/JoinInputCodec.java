package dev.footfall.pipeline.runtime;

import dev.footfall.event.Event;
import dev.footfall.event.JoinedRow;
import dev.footfall.pipeline.wire.Codec;
import dev.footfall.pipeline.wire.Texts;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.Join;
import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import dev.footfall.value.ValueCodec;
import dev.footfall.value.ValueType;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Serializes a {@link JoinInput} for the network. This is the per-event path. */
record JoinInputCodec(List<EventTable> tables, List<Integer> widths, EvaluatedEventCodec events)
    implements Codec<JoinInput> {
  private static final int LOOKUP = 0;
  private static final int VERSION = 1;
  private static final int PROGRESS = 2;

  JoinInputCodec(List<EventTable> tables, EvaluatedEventCodec events) {
    this(tables, tables.stream().map(EventTable::width).toList(), events);
  }

  @Override
  public void write(JoinInput record, ByteWriter out) {
    if (record instanceof JoinInput.Lookup lookup) {
      writeLookup(lookup, out.write(LOOKUP));
    } else if (record instanceof JoinInput.Version version) {
      events.write(version.evaluated(), out.write(VERSION));
      out.writeOrdered(version.appendedAt()).write(version.stored() ? 1 : 0);
    } else {
      JoinInput.Progress progress = (JoinInput.Progress) record;
      Texts.write(progress.user(), out.write(PROGRESS));
      out.writeUnsigned(progress.sender()).writeOrdered(progress.upTo());
      out.writeUnsigned(progress.partitions()).writeUnsigned(progress.allPartitions());
    }
  }

  @Override
  public JoinInput read(ByteReader in) {
    return switch (in.read()) {
      case LOOKUP -> readLookup(in);
      case VERSION -> new JoinInput.Version(events.read(in), in.readOrdered(), in.read() == 1);
      default ->
          new JoinInput.Progress(
              Texts.read(in), in.readCount(), in.readOrdered(), in.readCount(), in.readCount());
    };
  }

  /** The physical columns are left out if the event has them, and so are the joins' cells. */
  private void writeLookup(JoinInput.Lookup lookup, ByteWriter out) {
    EvaluatedEvent evaluated = lookup.evaluated();
    EventTable table = tables.get(evaluated.table());
    events.write(evaluated, out);
    for (int i = evaluated.event() == null ? 0 : table.fields().size(); i < columns(table); i++) {
      ValueCodec.writeNullable(type(table, i), lookup.cells()[i], out);
    }
    EvaluatedEventCodec.writeJoined(lookup.joined(), out);
    Texts.writeNullable(lookup.key(), out);
    Texts.writeNullable(lookup.origin(), out.writeOrdered(lookup.appendedAt()));

    JoinInput.Past past = lookup.past();
    out.write(past == null ? 0 : 1);
    if (past != null) {
      out.writeSized(past.rowKey()).writeOrdered(past.cellTimestamp());
      out.writeUnsigned(past.measures().size());
      for (List<BitSet> view : past.measures()) {
        out.writeUnsigned(view.size());
        view.forEach(branch -> out.writeSized(branch.toByteArray()));
      }
    }
  }

  private JoinInput.Lookup readLookup(ByteReader in) {
    EvaluatedEvent evaluated = events.read(in);
    EventTable table = tables.get(evaluated.table());
    Event event = evaluated.event();
    @Nullable Object[] cells = new Object[widths.get(evaluated.table())];
    for (int i = 0; i < columns(table); i++) {
      cells[i] =
          event != null && i < table.fields().size()
              ? event.values().get(table.fields().get(i).name())
              : ValueCodec.readNullable(type(table, i), in);
    }
    Map<String, JoinedRow> joined = EvaluatedEventCodec.readJoined(in);
    for (Join join : table.joins()) {
      joined.getOrDefault(join.id(), JoinedRow.NONE).fill(join, cells);
    }
    return new JoinInput.Lookup(
        Texts.readNullable(in),
        evaluated,
        cells,
        joined,
        in.readOrdered(),
        Texts.readNullable(in),
        in.read() == 0 ? null : readPast(in));
  }

  private static JoinInput.Past readPast(ByteReader in) {
    byte[] rowKey = in.readSized();
    long cellTimestamp = in.readOrdered();
    List<List<BitSet>> measures = new ArrayList<>();
    for (int views = in.readCount(); views > 0; views--) {
      List<BitSet> view = new ArrayList<>();
      for (int branches = in.readCount(); branches > 0; branches--) {
        view.add(BitSet.valueOf(in.readSized()));
      }
      measures.add(view);
    }
    return new JoinInput.Past(rowKey, cellTimestamp, measures);
  }

  private static int columns(EventTable table) {
    return table.fields().size() + table.computed().size();
  }

  private static ValueType type(EventTable table, int column) {
    return column < table.fields().size()
        ? table.fields().get(column).type()
        : table.computed().get(column - table.fields().size()).value().type();
  }
}
