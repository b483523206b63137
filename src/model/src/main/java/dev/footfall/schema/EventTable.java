package dev.footfall.schema;

import com.fasterxml.jackson.annotation.JsonIgnore;
import dev.footfall.value.ValueType;
import java.io.Serializable;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A table that a definitions file declares. An event table always has the columns {@code user_id}
 * and {@code event_type}, and the physical column {@code event_time}, which is a TIMESTAMP_LTZ. A
 * <em>keyed</em> table has a primary key instead, and needs none of them.
 *
 * @param topic the text of its {@link Subscription}
 * @param options the table's options other than the connector, topic, format and field mappings
 * @param primaryKey the names of the physical columns that identify a row; empty for an event table
 * @param joins all that the views join to the table's events, each after those that its key reads
 */
public record EventTable(
    String name,
    String topic,
    Format format,
    ZoneId zone,
    List<Field> fields,
    List<NamedExpression> computed,
    Map<String, String> options,
    List<String> primaryKey,
    List<Join> joins)
    implements Serializable {
  public static final String USER_ID = "user_id";
  public static final String EVENT_TYPE = "event_type";
  public static final String EVENT_TIME = "event_time";
  public static final String EVENT_ID = "event_id";
  public static final String VERSION_TIME = "version_time";

  // The options that affect how a value is parsed.
  public static final String NULL_LITERAL = "csv.null-literal";
  public static final String DECIMAL_SEPARATOR = "decimal-separator";
  public static final String TIME_FORMAT = "event-time.format";
  public static final String DATABASE_ZONE = "database-time-zone";

  /** The option that holds the identifier of a {@link Format#PLUG_IN}. */
  public static final String FORMAT = "format";

  /** The format of the table's records. These names are stored as JSON. */
  public enum Format {
    JSON,
    CSV,
    AVRO,
    AVRO_CONFLUENT,
    PROTOBUF,
    DEBEZIUM_JSON,
    DEBEZIUM_AVRO_CONFLUENT,
    CANAL_JSON,
    /** One of Flink's formats, which the user's jars bring. */
    PLUG_IN;

    /** Returns the format as a table's options spell it. */
    public String identifier() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    public boolean binary() {
      return this != JSON && this != CSV && this != DEBEZIUM_JSON && this != CANAL_JSON;
    }

    /** Whether a record describes a change to a database's row, which only a keyed table reads. */
    public boolean changeLog() {
      return debezium() || this == CANAL_JSON;
    }

    public boolean debezium() {
      return this == DEBEZIUM_JSON || this == DEBEZIUM_AVRO_CONFLUENT;
    }

    /** Whether the records name their schemas in a registry. */
    public boolean registered() {
      return this == AVRO_CONFLUENT || this == DEBEZIUM_AVRO_CONFLUENT;
    }

    /** Whether the format gives the names and values of the fields that no column reads. */
    public boolean hasUndeclared() {
      return this != CSV && this != PLUG_IN;
    }
  }

  /**
   * A physical column, which is read from the record.
   *
   * @param source the record field that it reads: its {@code 'fields.<column>'} option, or else its
   *     name. For a metadata column, it is one of the names in {@link Metadata}.
   */
  public record Field(String name, ValueType type, String source) implements Serializable {
    @JsonIgnore
    public boolean isMetadata() {
      return Metadata.isSource(source);
    }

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
    primaryKey = List.copyOf(primaryKey);
    joins = List.copyOf(joins);
  }

  /** Creates an event table that has no joins. */
  public EventTable(
      String name,
      String topic,
      Format format,
      ZoneId zone,
      List<Field> fields,
      List<NamedExpression> computed,
      Map<String, String> options) {
    this(name, topic, format, zone, fields, computed, options, List.of(), List.of());
  }

  public boolean keyed() {
    return !primaryKey.isEmpty();
  }

  /** Whether the events of any of these tables are joined to this one. */
  public boolean isJoinedBy(List<EventTable> tables) {
    return tables.stream()
        .flatMap(table -> table.joins().stream())
        .anyMatch(join -> join.table().name().equals(name));
  }

  public EventTable withJoins(List<Join> all) {
    return new EventTable(name, topic, format, zone, fields, computed, options, primaryKey, all);
  }

  /** Returns the length of the table's row, with the cells of its joins. */
  public int width() {
    return joins.stream().mapToInt(Join::width).reduce(fields.size() + computed.size(), Math::max);
  }

  /** Returns the value of the table's option {@code format}. */
  public String formatName() {
    return options.getOrDefault(FORMAT, format.identifier());
  }

  /** Returns this table with its records read in another way. */
  public EventTable with(
      Format otherFormat, List<Field> otherFields, Map<String, String> otherOptions) {
    return new EventTable(
        name, topic, otherFormat, zone, otherFields, computed, otherOptions, primaryKey, joins);
  }

  public Subscription subscription() {
    return new Subscription(topic);
  }

  /** Returns this table as if it read only one of its topics. */
  public EventTable onTopic(String one) {
    return new EventTable(name, one, format, zone, fields, computed, options, primaryKey, joins);
  }

  /** Returns the table that is assumed to have stored events whose parsing rules are not known. */
  public EventTable storedAs(String storedTopic, List<Field> storedFields) {
    return new EventTable(
        name, storedTopic, format, zone, storedFields, List.of(), options, primaryKey, List.of());
  }

  /** The columns of the event row. */
  public List<Column> columns() {
    return Stream.concat(
            fields.stream().map(field -> new Column(field.name(), field.type())),
            computed.stream().map(NamedExpression::column))
        .toList();
  }

  /** Returns the column's index in the event row, or -1. */
  public int indexOf(String column) {
    return columns().stream().map(Column::name).toList().indexOf(column);
  }

  /**
   * Describes what {@code user_id} or {@code event_id} is derived from, so that a change to it can
   * be detected. Returns an empty string if the column is not declared, or identifies nothing.
   */
  public String identifier(String column) {
    int index = keyed() && column.equals(EVENT_ID) ? -1 : indexOf(column);
    if (index >= fields.size()) {
      return computed.get(index - fields.size()).value().canonical();
    }
    return index < 0 ? "" : identifier(fields.get(index));
  }

  /** An integer has the same text in every integer type, so the exact type does not matter. */
  private static String identifier(Field field) {
    return field.source().toLowerCase(Locale.ROOT)
        + (field.type().integral() ? " as a number" : "");
  }

  /** Returns the columns of the primary key, in its order. */
  public List<Field> keyFields() {
    return primaryKey.stream().map(column -> fields.get(indexOf(column))).toList();
  }

  /** Returns the names and types of the {@link #keyFields}. */
  public List<Column> keyColumns() {
    return keyFields().stream().map(field -> new Column(field.name(), field.type())).toList();
  }

  /**
   * Describes what the text of the primary key is derived from, so that a change to it can be
   * detected. It is empty for an event table. Fingerprints hash this text.
   */
  public String keyIdentifier() {
    return keyFields().stream()
        .map(
            field ->
                identifier(field)
                    + (field.type().integral() || field.type().equals(ValueType.STRING)
                        ? ""
                        : " as " + field.type()))
        .collect(Collectors.joining(", "));
  }

  /** Returns the index of the column that places a row in time, or -1 if there is none. */
  public int timeColumn() {
    int own = indexOf(EVENT_TIME);
    return own >= 0 ? own : indexOf(VERSION_TIME);
  }
}
