package dev.footfall.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.footfall.event.Event;
import dev.footfall.feature.Column;
import dev.footfall.feature.EventTable;
import dev.footfall.value.ValueText;
import dev.footfall.value.ValueType;
import java.time.Instant;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntFunction;
import org.apache.hadoop.hbase.client.Result;
import org.jspecify.annotations.Nullable;

/**
 * The events of one schema as rows. HBase's cost is per cell, so a NULL has none, and neither has
 * what the row key holds: the user, the time and the id. The type is always stored, as text.
 */
final class EventRows {
  static final String EVENT_FAMILY = "cf_event";
  static final String META_FAMILY = "cf_meta";

  static final int SOURCE = 0;
  private static final int UNDECLARED = 1;
  private static final int TYPE = 2;
  private static final int FIRST_COLUMN = 3;

  private final EventSchema schema;
  private final long schemaId;
  private final List<CellName> names = new ArrayList<>();

  EventRows(EventSchema schema) {
    this.schema = schema;
    this.schemaId = schema.id();
    names.add(SourceCell.NAME);
    names.add(new CellName(META_FAMILY, "undeclared"));
    names.add(new CellName(EVENT_FAMILY, EventTable.EVENT_TYPE));
    schema.columns().forEach(column -> names.add(new CellName(EVENT_FAMILY, column.name())));
  }

  List<CellName> names() {
    return names;
  }

  /** Packed, the whole event is in the source cell. */
  RowWrite encode(Event event, boolean packed) {
    return encode(event, column -> event.values().get(schema.columns().get(column).name()), packed);
  }

  /** With the values by their places in the schema, and not from the event's map. */
  RowWrite encode(Event event, IntFunction<@Nullable Object> values, boolean packed) {
    byte[] @Nullable [] cells = new byte[names.size()][];
    BitSet present = new BitSet();
    String undeclared = event.undeclared();
    if (undeclared != null) {
      present.set(0);
      cells[UNDECLARED] = undeclared.getBytes(UTF_8);
    }
    cells[TYPE] = event.type().getBytes(UTF_8);
    for (int i = 0; i < schema.columns().size(); i++) {
      Column column = schema.columns().get(i);
      Object value = values.apply(i);
      present.set(i + 1, value != null);
      if (value != null && hasOwnCell(column)) {
        cells[FIRST_COLUMN + i] = CellCodec.encode(column.type(), value);
      }
    }
    RowWrite write = new RowWrite(EventKey.row(event), names);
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
        new SourceCell(schemaId, event.position(), event.arrival(), present, inside);
    return write.set(SOURCE, source.encode());
  }

  StoredEvent decode(Result result, SourceCell source) {
    EventKey key = EventKey.parse(result.getRow());
    IntFunction<byte[]> row =
        source.packed().isEmpty()
            ? cell -> Objects.requireNonNullElse(names.get(cell).in(result), CellCodec.EMPTY)
            : cell -> source.packed().get(cell - UNDECLARED);
    String type = text(row, TYPE);
    Map<String, Object> values = new LinkedHashMap<>();
    for (int i = 0; i < schema.columns().size(); i++) {
      Object value = source.present().get(i + 1) ? value(row, i, key, type) : null;
      if (value != null) {
        values.put(schema.columns().get(i).name(), value);
      }
    }
    String undeclared = source.present().get(0) ? text(row, UNDECLARED) : "";
    Event event =
        new Event(
            key.user(),
            type,
            key.time(),
            key.id(),
            values,
            undeclared.isEmpty() ? null : undeclared,
            source.position(),
            source.arrival());
    return new StoredEvent(event, schema);
  }

  private static boolean hasOwnCell(Column column) {
    return switch (column.name()) {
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
