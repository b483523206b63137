package dev.footfall.event.text;

import dev.footfall.FootfallException;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.Metadata;
import dev.footfall.value.ValueType;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads and validates the event table's options that control how records are parsed. */
public final class EventOptions {
  public static final String DECIMAL_SEPARATOR = EventTable.DECIMAL_SEPARATOR;
  public static final String ANONYMOUS = "anonymous-events";
  public static final String EVENTS_IN = "events-in";
  public static final String DATABASE_ZONE = EventTable.DATABASE_ZONE;

  static final String TIME_FORMAT = EventTable.TIME_FORMAT;
  static final String NEVER_STORE = "never-store";

  /** The options that do not belong to one binary format. */
  public static final Set<String> KEYS =
      Stream.of(
              CsvOptions.KEYS,
              List.of(
                  DECIMAL_SEPARATOR, TIME_FORMAT, NEVER_STORE, ANONYMOUS, EVENTS_IN, DATABASE_ZONE))
          .flatMap(List::stream)
          .collect(Collectors.toUnmodifiableSet());

  private final EventTable table;

  public EventOptions(EventTable table) {
    this.table = table;
  }

  /** Throws a {@link FootfallException} that names the first option with an unusable value. */
  public static void check(EventTable table) {
    checkValues(table);
    FormatOptions.checkTogether(table);
    new EventOptions(table).requireOwnIds();
  }

  /** Like {@link #check}, but does not ask for any option that is missing. */
  public static void checkValues(EventTable table) {
    table.options().forEach((key, value) -> FormatOptions.checkValue(table, key, value));
    EventOptions options = new EventOptions(table);
    if (table.format() == EventTable.Format.JSON) {
      for (String key : CsvOptions.KEYS) {
        if (table.options().containsKey(key)) {
          throw options.invalid(key, "it needs 'format' = 'csv'");
        }
      }
    }
    String array = eventArray(table);
    if (array != null && (array.isEmpty() || table.format() == EventTable.Format.CSV)) {
      throw options.invalid(EVENTS_IN, "it names an array, in a format other than CSV");
    }
    if (array != null && table.keyed()) {
      throw options.invalid(
          EVENTS_IN, "a record of a keyed table has one key, so it holds one row");
    } else if (table.options().containsKey(DATABASE_ZONE) && !table.format().changeLog()) {
      throw options.invalid(DATABASE_ZONE, "it is for the formats of Debezium and Canal");
    } else if (table.keyed() && options.acceptsAnonymous()) {
      throw options.invalid(ANONYMOUS, "a keyed table accepts rows with no user_id without it");
    }
    CsvOptions.of(table).check();
    options.acceptsAnonymous();
    options.numbers();
    options.eventTimes();
    neverStored(table).forEach(options::requireUnread);
  }

  /** If a record's events shared one id, all but the first would be duplicates. */
  private void requireOwnIds() {
    String array = eventArray(table);
    for (EventTable.Field field : table.fields()) {
      if (array != null
          && field.name().equals(EventTable.EVENT_ID)
          && (Metadata.isSource(field.source())
              || !(array.equals("$")
                  || field.source().regionMatches(true, 0, array + ".", 0, array.length() + 1)))) {
        throw invalid(
            EVENTS_IN,
            "all of a record's events would have one event_id, and only the first would count. Read the id from the array's elements, compute it from them, or remove the column");
      }
    }
  }

  /** Returns the path of the array that holds a record's events, or null if it has one event. */
  public static @Nullable String eventArray(EventTable table) {
    String path = table.options().get(EVENTS_IN);
    return path == null ? null : path.strip();
  }

  /**
   * Returns the paths of the fields that the option {@code never-store} keeps out of stored events.
   */
  public static List<String> neverStored(EventTable table) {
    return Stream.of(table.options().getOrDefault(NEVER_STORE, "").split("[,;]", -1))
        .map(String::strip)
        .filter(path -> !path.isEmpty())
        .toList();
  }

  /**
   * Refuses a never-store path that a column reads, because the values of columns are always
   * stored. A ROW column reads only the fields that it declares.
   */
  private void requireUnread(String path) {
    String hidden = path.toLowerCase(Locale.ROOT) + ".";
    for (EventTable.Field field : table.fields()) {
      String source = field.source().toLowerCase(Locale.ROOT) + ".";
      if (source.startsWith(hidden)
          || (hidden.startsWith(source)
              && holds(field.type(), hidden.substring(source.length())))) {
        throw invalid(
            NEVER_STORE,
            "the column "
                + field.name()
                + " would store "
                + path
                + ". Remove the column, or that name");
      }
    }
  }

  private static boolean holds(ValueType type, String path) {
    if (path.isEmpty() || type.kind() != ValueType.Kind.ROW) {
      return true;
    }
    int dot = path.indexOf('.');
    return IntStream.range(0, type.names().size())
        .anyMatch(
            i ->
                type.names().get(i).equalsIgnoreCase(path.substring(0, dot))
                    && holds(type.child(i), path.substring(dot + 1)));
  }

  /** Whether a record with no user is an event, instead of being rejected. */
  public boolean acceptsAnonymous() {
    return switch (table.options().getOrDefault(ANONYMOUS, "false").toLowerCase(Locale.ROOT)) {
      case "true" -> true;
      case "false" -> false;
      default -> throw invalid(ANONYMOUS, "use 'true' or 'false'");
    };
  }

  public NumberSyntax numbers() {
    String separator = table.options().get(DECIMAL_SEPARATOR);
    if (separator == null) {
      return NumberSyntax.UNSTATED;
    }
    return switch (separator) {
      case "." -> NumberSyntax.POINT;
      case "," -> NumberSyntax.COMMA;
      default -> throw invalid(DECIMAL_SEPARATOR, "use '.' or ','");
    };
  }

  /** Returns the zone of the records' times that have no offset. */
  public ZoneId recordZone() {
    String zone = table.options().get(DATABASE_ZONE);
    try {
      return zone == null ? table.zone() : ZoneId.of(zone);
    } catch (DateTimeException e) {
      throw invalid(DATABASE_ZONE, "use a zone such as 'UTC' or 'Asia/Shanghai'");
    }
  }

  public TimeFormat eventTimes() {
    String format = table.options().get(TIME_FORMAT);
    if (format == null) {
      return new DefaultTimes(recordZone());
    }
    try {
      return TimeFormat.named(format, recordZone());
    } catch (IllegalArgumentException e) {
      throw invalid(
          TIME_FORMAT,
          e.getMessage()
              + ". Use a pattern such as 'd/M/yyyy H:mm:ss' (M is the month, m the minute, H the"
              + " hour of the day), or epoch-seconds, epoch-millis, epoch-micros or epoch-nanos");
    }
  }

  private FootfallException invalid(String key, String advice) {
    return new FootfallException(
        "Table %s cannot have '%s' = '%s': %s."
            .formatted(table.name(), key, table.options().get(key), advice));
  }

  /**
   * Returns a copy of the table that reads JSON records. If {@code isoTime} is true, the copy also
   * drops the event-time format, so that it reads ISO 8601 times.
   */
  public static EventTable asJson(EventTable table, boolean isoTime) {
    Map<String, String> options = new HashMap<>(table.options());
    options
        .keySet()
        .removeIf(key -> key.startsWith("csv.") || (isoTime && key.equals(TIME_FORMAT)));
    return table.with(EventTable.Format.JSON, table.fields(), options);
  }
}
