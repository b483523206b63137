package dev.footfall.feature;

import dev.footfall.value.ValueType;
import java.io.Serializable;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The event table. It has the columns {@code user_id} and {@code event_type}, and the field {@code
 * event_time}, a TIMESTAMP_LTZ.
 *
 * @param options the table's options other than the connector, topic, format and field mappings
 */
public record EventTable(
    String name,
    String topic,
    Format format,
    ZoneId zone,
    List<Field> fields,
    List<NamedExpression> computed,
    Map<String, String> options)
    implements Serializable {
  public static final String USER_ID = "user_id";
  public static final String EVENT_TYPE = "event_type";
  public static final String EVENT_TIME = "event_time";
  public static final String EVENT_ID = "event_id";

  /** How a record is written. */
  public enum Format {
    JSON,
    CSV
  }

  /**
   * A physical column.
   *
   * @param source its {@code 'fields.<column>'} option, or else its name
   */
  public record Field(String name, ValueType type, String source) implements Serializable {}

  public EventTable {
    fields = List.copyOf(fields);
    computed = List.copyOf(computed);
    options = Map.copyOf(options);
  }

  /** The columns of the event row. */
  public List<Column> columns() {
    return Stream.concat(
            fields.stream().map(field -> new Column(field.name(), field.type())),
            computed.stream().map(NamedExpression::column))
        .toList();
  }

  /** The column's place in the event row, or -1. */
  public int indexOf(String column) {
    return columns().stream().map(Column::name).toList().indexOf(column);
  }
}
