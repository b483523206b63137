package dev.footfall.pipeline.runtime;

import dev.footfall.eval.ViewInput;
import dev.footfall.event.Event;
import dev.footfall.event.JoinedRow;
import dev.footfall.event.Position;
import dev.footfall.event.SentValue;
import dev.footfall.event.Version;
import dev.footfall.pipeline.wire.Codec;
import dev.footfall.pipeline.wire.Texts;
import dev.footfall.schema.EventTable;
import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import dev.footfall.value.ValueCodec;
import dev.footfall.window.AggregateInput;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Serializes an {@link EvaluatedEvent} for the network. This is the per-event path. */
public record EvaluatedEventCodec(List<List<EventTable.Field>> fieldsByTable)
    implements Codec<EvaluatedEvent> {
  private static final int ABSENT = 0;
  private static final int PRESENT = 1;
  private static final int KEYED_BY_USER = 2;
  private static final List<Version.Timing> TIMINGS = List.of(Version.Timing.values());

  @Override
  public void write(EvaluatedEvent record, ByteWriter out) {
    Texts.write(record.user(), out.writeUnsigned(record.table()));
    Texts.writeNullable(record.id(), out);
    out.writeOrdered(record.time()).writeOrdered(record.waitingSince());
    out.writeUnsigned(record.position().partition()).writeUnsigned(record.position().offset());
    out.writeUnsigned(record.position().index());
    Event event = record.event();
    out.write(event == null ? ABSENT : PRESENT);
    if (event != null) {
      writeEvent(event, fieldsByTable.get(record.table()), out);
    }
    out.writeUnsigned(record.inputs().size());
    for (ViewInput each : record.inputs()) {
      writeAggregateInput(
          each.input(), record.user(), out.writeUnsigned(each.view()).writeUnsigned(each.branch()));
    }
  }

  @Override
  public EvaluatedEvent read(ByteReader in) {
    int table = in.readCount();
    String user = Texts.read(in);
    String id = Texts.readNullable(in);
    long time = in.readOrdered();
    long waitingSince = in.readOrdered();
    Position position = new Position(in.readCount(), in.readUnsigned(), in.readCount());
    Event event =
        in.read() == ABSENT
            ? null
            : readEvent(fieldsByTable.get(table), user, id, time, position, in);
    int count = in.readCount();
    List<ViewInput> inputs = new ArrayList<>(count);
    for (int i = 0; i < count; i++) {
      int view = in.readCount();
      int branch = in.readCount();
      String key = in.read() == KEYED_BY_USER ? user : Texts.read(in);
      inputs.add(new ViewInput(view, branch, AggregateInput.read(key, in)));
    }
    return new EvaluatedEvent(table, user, id, time, position, waitingSince, event, inputs);
  }

  private static void writeAggregateInput(
      AggregateInput aggregateInput, String user, ByteWriter out) {
    if (aggregateInput.key().equals(user)) {
      out.write(KEYED_BY_USER);
    } else {
      Texts.write(aggregateInput.key(), out.write(PRESENT));
    }
    aggregateInput.write(out);
  }

  private static void writeEvent(Event event, List<EventTable.Field> fields, ByteWriter out) {
    Texts.write(event.type(), out);
    out.writeOrdered(event.arrival()).write(event.arrivalGuessed() ? 1 : 0);
    out.writeUnsigned(event.position().offset() - event.firstOffset());
    Texts.writeNullable(event.undeclared(), out);
    for (EventTable.Field field : fields) {
      ValueCodec.writeNullable(field.type(), event.values().get(field.name()), out);
    }
    out.writeUnsigned(event.sent().size());
    event
        .sent()
        .forEach(
            (column, sent) -> {
              Texts.write(column, out);
              Texts.write(sent.text(), out);
              out.write(sent.json() ? 1 : 0);
            });
    writeVersion(event.version(), out);
    writeJoined(event.joined(), out);
  }

  private static Event readEvent(
      List<EventTable.Field> fields,
      String user,
      @Nullable String id,
      long time,
      Position position,
      ByteReader in) {
    String type = Texts.read(in);
    long arrival = in.readOrdered();
    boolean guessed = in.read() == 1;
    long firstOffset = position.offset() - in.readUnsigned();
    String undeclared = Texts.readNullable(in);
    Map<String, Object> values = new LinkedHashMap<>();
    for (EventTable.Field field : fields) {
      Object value = ValueCodec.readNullable(field.type(), in);
      if (value != null) {
        values.put(field.name(), value);
      }
    }
    int changed = in.readCount();
    Map<String, SentValue> sent = changed == 0 ? Map.of() : new HashMap<>(2 * changed);
    for (int i = 0; i < changed; i++) {
      sent.put(Texts.read(in), new SentValue(Texts.read(in), in.read() == 1));
    }
    return new Event(
        user,
        type,
        time,
        id,
        values,
        sent,
        undeclared,
        position,
        arrival,
        firstOffset,
        guessed,
        readVersion(in),
        readJoined(in));
  }

  static void writeJoined(Map<String, JoinedRow> rows, ByteWriter out) {
    out.writeUnsigned(rows.size());
    for (Map.Entry<String, JoinedRow> row : rows.entrySet()) {
      Texts.write(row.getKey(), out);
      out.writeSized(row.getValue().bytes());
    }
  }

  static Map<String, JoinedRow> readJoined(ByteReader in) {
    int count = in.readCount();
    Map<String, JoinedRow> rows = count == 0 ? Map.of() : new HashMap<>(2 * count);
    for (int i = 0; i < count; i++) {
      rows.put(Texts.read(in), new JoinedRow(in.readSized()));
    }
    return rows;
  }

  public static void writeVersion(@Nullable Version version, ByteWriter out) {
    out.write(version == null ? ABSENT : PRESENT);
    if (version != null) {
      out.write(version.deleted() ? 1 : 0).writeSized(version.sequence());
      out.write(TIMINGS.indexOf(version.timing())).writeOrdered(version.observedAt());
      out.writeUnsigned(version.unchanged().size());
      version.unchanged().forEach(column -> Texts.write(column, out));
      Texts.writeNullable(version.owner(), out);
      Texts.writeNullable(version.formerKey(), out);
    }
  }

  public static @Nullable Version readVersion(ByteReader in) {
    if (in.read() == ABSENT) {
      return null;
    }
    boolean deleted = in.read() == 1;
    byte[] sequence = in.readSized();
    Version.Timing timing = TIMINGS.get(in.read());
    long observedAt = in.readOrdered();
    int count = in.readCount();
    Set<String> unchanged = count == 0 ? Set.of() : new HashSet<>();
    for (int i = 0; i < count; i++) {
      unchanged.add(Texts.read(in));
    }
    return new Version(
        deleted,
        sequence,
        timing,
        observedAt,
        unchanged,
        Texts.readNullable(in),
        Texts.readNullable(in));
  }
}
