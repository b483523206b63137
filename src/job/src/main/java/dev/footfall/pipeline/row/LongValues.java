package dev.footfall.pipeline.row;

import dev.footfall.schema.EventTable;
import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import dev.footfall.value.ValueCodec;
import dev.footfall.value.ValueType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Encodes the values of a row that PostgreSQL may store outside it. Its log leaves such a value out
 * of an update that does not change it, so the job must remember it. A value follows its field and
 * its type, and is found only while a column has both.
 */
final class LongValues {
  /** PostgreSQL moves no value out of a row unless it is longer than a pointer to it would be. */
  private static final int MIN_BYTES = 20;

  private static final byte[] NONE = {};

  /** One is kept however short it is, if it may be a part of a long value or is not scalar. */
  private record Column(String name, ValueType type, int id, boolean alwaysKept) {}

  private final List<Column> columns;
  private final ByteWriter value = new ByteWriter();
  private final ByteWriter all = new ByteWriter();

  LongValues(EventTable table) {
    columns =
        table.fields().stream()
            .filter(
                field -> table.format().debezium() && !table.primaryKey().contains(field.name()))
            .map(
                field ->
                    new Column(
                        field.name(),
                        field.type(),
                        (field.source() + " " + field.type()).hashCode(),
                        !field.type().scalar() || field.source().contains(".")))
            .filter(column -> column.alwaysKept() || column.type().equals(ValueType.STRING))
            .toList();
  }

  byte[] write(Map<String, Object> values) {
    all.clear();
    for (Column column : columns) {
      Object cell = values.get(column.name());
      if (cell != null) {
        ValueCodec.write(column.type(), cell, value.clear());
        if (value.size() > MIN_BYTES || column.alwaysKept()) {
          all.writeFixed(column.id(), Integer.BYTES).writeSized(value.toArray());
        }
      }
    }
    return all.size() == 0 ? NONE : all.toArray();
  }

  Map<String, Object> read(byte[] bytes) {
    Map<String, Object> values = new HashMap<>();
    for (ByteReader in = ByteReader.of(bytes); in.hasMore(); ) {
      int id = (int) in.readFixed(Integer.BYTES);
      byte[] encoded = in.readSized();
      for (Column column : columns) {
        if (column.id() == id) {
          values.put(column.name(), ValueCodec.read(column.type(), ByteReader.of(encoded)));
        }
      }
    }
    return values;
  }
}
