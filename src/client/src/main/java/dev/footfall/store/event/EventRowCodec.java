package dev.footfall.store.event;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.footfall.event.Event;
import dev.footfall.event.JoinedRow;
import dev.footfall.event.Position;
import dev.footfall.event.SentValue;
import dev.footfall.schema.Column;
import dev.footfall.schema.EventTable;
import dev.footfall.store.hbase.CellCodec;
import dev.footfall.store.hbase.CellName;
import dev.footfall.store.hbase.RowWrite;
import dev.footfall.store.meta.EventSchema;
import dev.footfall.store.meta.StoredStream;
import dev.footfall.value.ValueText;
import dev.footfall.value.ValueType;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.IntFunction;
import org.apache.hadoop.hbase.client.Result;
import org.jspecify.annotations.Nullable;

/**
 * Converts between the events of one schema and HBase rows. HBase's cost grows with the number of
 * cells, so there is no cell for a NULL, nor for what the row key holds: the user, the time and the
 * id. The event type is always stored, as text. A keyed table's version has a cell for every column
 * that is not NULL, whatever its name.
 */
public final class EventRowCodec {
  public static final String EVENT_FAMILY = "cf_event";
  public static final String META_FAMILY = "cf_meta";

  public static final int SOURCE = 0;
  private static final int UNDECLARED = 1;
  private static final int TYPE = 2;
  private static final int FIRST_COLUMN = 3;

  private final EventSchema schema;
  private final long schemaId;
  private final List<CellName> names = new ArrayList<>();

  public EventRowCodec(EventSchema schema) {
    this.schema = schema;
    this.schemaId = schema.id();
    names.add(SourceCell.NAME);
    names.add(new CellName(META_FAMILY, "undeclared"));
    // A version never has this cell, and may have a column of the same name.
    names.add(new CellName(schema.keyed() ? META_FAMILY : EVENT_FAMILY, EventTable.EVENT_TYPE));
    schema.columns().forEach(column -> names.add(new CellName(EVENT_FAMILY, column.name())));
  }

  public List<CellName> names() {
    return names;
  }

  /** Encodes an event. If {@code packed} is set, the whole event goes into the source cell. */
  public RowWrite encode(byte[] key, Event event, boolean packed) {
    return encode(
        key, event, column -> event.values().get(schema.columns().get(column).name()), packed);
  }

  /** Encodes an event whose values are given by column index, instead of by the event's map. */
  public RowWrite encode(
      byte[] key, Event event, IntFunction<@Nullable Object> values, boolean packed) {
    byte[] @Nullable [] cells = new byte[names.size()][];
    BitSet present = new BitSet();
    Map<Integer, SentValue> sent = event.sent().isEmpty() ? Map.of() : new TreeMap<>();
    String undeclared = event.undeclared();
    if (undeclared != null) {
      present.set(0);
      cells[UNDECLARED] = undeclared.getBytes(UTF_8);
    }
    cells[TYPE] = schema.keyed() ? null : event.type().getBytes(UTF_8);
    for (int i = 0; i < schema.columns().size(); i++) {
      Column column = schema.columns().get(i);
      Object value = values.apply(i);
      present.set(i + 1, value != null);
      SentValue text = event.sent().get(column.name());
      if (text != null) {
        sent.put(i, text);
      }
      if (value != null && hasOwnCell(column)) {
        cells[FIRST_COLUMN + i] = CellCodec.encode(column.type(), value);
      }
    }
    RowWrite write = new RowWrite(key, names);
    List<byte[]> inside = new ArrayList<>();
    for (int i = UNDECLARED; i < cells.length; i++) {
      byte[] cell = cells[i];
      if (packed) {
        inside.add(cell == null ? CellCodec.EMPTY : cell);
      } else if (cell != null) {
        write.set(i, cell);
      }
    }
    SourceCell source =
        new SourceCell(
            schemaId,
            event.position(),
            event.arrival(),
            present,
            inside,
            sent,
            VersionPart.of(event));
    return JoinCells.add(write.set(SOURCE, source.encode()), event.joined());
  }

  StoredEvent decode(Result result, SourceCell source, long cellTimestamp) {
    return decode(
        result.getRow(),
        source,
        cell -> names.get(cell).in(result),
        JoinCells.in(result),
        cellTimestamp);
  }

  /** Returns the event that a pending write would store, without its joins. */
  public StoredEvent decode(RowWrite write) {
    return decode(
        write.row(),
        SourceCell.decode(Objects.requireNonNull(write.value(SOURCE))),
        write::value,
        Map.of(),
        0);
  }

  private StoredEvent decode(
      byte[] rowKey,
      SourceCell source,
      IntFunction<byte @Nullable []> cells,
      Map<String, JoinedRow> joined,
      long cellTimestamp) {
    EventKey key = EventKey.parse(rowKey);
    IntFunction<byte[]> row =
        source.packed().isEmpty()
            ? cell -> Objects.requireNonNullElse(cells.apply(cell), CellCodec.EMPTY)
            : cell -> source.packed().get(cell - UNDECLARED);
    VersionPart version = source.version();
    String type = version == null ? text(row, TYPE) : version.table();
    Map<String, Object> values = new LinkedHashMap<>();
    for (int i = 0; i < schema.columns().size(); i++) {
      Object value = source.present().get(i + 1) ? value(row, i, key, type) : null;
      if (value != null) {
        values.put(schema.columns().get(i).name(), value);
      }
    }
    String undeclared = source.present().get(0) ? text(row, UNDECLARED) : "";
    Map<String, SentValue> sent = source.sent().isEmpty() ? Map.of() : new HashMap<>();
    source.sent().forEach((column, text) -> sent.put(schema.columns().get(column).name(), text));
    Position position = source.position();
    Event event =
        new Event(
            key.user(),
            type,
            key.time(),
            key.id(),
            values,
            sent,
            undeclared.isEmpty() ? null : undeclared,
            position,
            source.arrival(),
            version == null ? position.offset() : version.firstOffset(),
            false,
            version == null ? null : version.version(),
            joined);
    boolean oldLoad =
        key.stream() == StoredStream.LAYOUT_1
            && position.partition() == StoredStream.LOAD_PARTITION;
    return new StoredEvent(
        event,
        schema,
        oldLoad ? StoredStream.LAYOUT_1_LOAD : key.stream(),
        rowKey,
        null,
        cellTimestamp);
  }

  private boolean hasOwnCell(Column column) {
    return schema.keyed()
        || switch (column.name()) {
          case EventTable.USER_ID, EventTable.EVENT_TYPE, EventTable.EVENT_ID -> false;
          case EventTable.EVENT_TIME -> column.type().precision() > 3;
          default -> true;
        };
  }

  private @Nullable Object value(
      IntFunction<byte[]> row, int index, EventKey key, String eventType) {
    Column column = schema.columns().get(index);
    ValueType type = column.type();
    if (hasOwnCell(column)) {
      return type.kind() == ValueType.Kind.STRING
          ? text(row, FIRST_COLUMN + index)
          : CellCodec.decode(type, row.apply(FIRST_COLUMN + index));
    }
    return switch (column.name()) {
      case EventTable.USER_ID -> ValueText.parse(type, key.user());
      case EventTable.EVENT_TYPE -> ValueText.parse(type, eventType);
      case EventTable.EVENT_ID -> ValueText.parse(type, Objects.requireNonNullElse(key.id(), ""));
      default -> Instant.ofEpochMilli(key.time());
    };
  }

  private static String text(IntFunction<byte[]> row, int cell) {
    return new String(row.apply(cell), UTF_8);
  }
}
