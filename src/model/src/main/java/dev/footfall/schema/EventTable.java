package dev.footfall.schema;

import dev.footfall.value.ValueType;
import java.io.Serializable;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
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

  // The options that change what a value is read as.
  public static final String NULL_LITERAL = "csv.null-literal";
  public static final String DECIMAL_SEPARATOR = "decimal-separator";
  public static final String TIME_FORMAT = "event-time.format";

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
  public record Field(String name, ValueType type, String source) implements Serializable {
    /** Whether the column, or any part of it, has a type that passes the test. */
    public boolean holds(Predicate<ValueType> test) {
      return holds(type, test);
    }

    private static boolean holds(ValueType type, Predicate<ValueType> test) {
      return test.test(type) || type.children().stream().anyMatch(part -> holds(part, test));
    }
  }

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

  /**
   * What {@code user_id} or {@code event_id} is made from, as text; empty if it is not declared.
   */
  public String identifier(String column) {
    int index = indexOf(column);
    if (index >= fields.size()) {
      return computed.get(index - fields.size()).value().canonical();
    }
    // Whole numbers have the same text at every width.
    return index < 0
        ? ""
        : fields.get(index).source().toLowerCase(Locale.ROOT)
            + (fields.get(index).type().integral() ? " as a number" : "");
  }
}
