package dev.footfall.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.footfall.event.BadRecord;
import dev.footfall.event.Limits;
import dev.footfall.event.RawRecord;
import dev.footfall.event.Rejection;
import dev.footfall.event.text.DefaultTimes;
import dev.footfall.event.text.EventOptions;
import dev.footfall.event.text.Numbers;
import dev.footfall.event.text.TimeFormat;
import dev.footfall.format.EventIdFields;
import dev.footfall.format.TextRows;
import dev.footfall.format.tree.Coercion;
import dev.footfall.format.tree.Trees;
import dev.footfall.schema.Column;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.UserField;
import dev.footfall.value.ValueText;
import dev.footfall.value.ValueType;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.temporal.Temporal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites the rows of a Parquet or Avro file as the JSON or CSV records that the event table
 * expects. The rows can then be sent to the table's topic, and are decoded by the same rules as any
 * record.
 */
final class TypedEvents implements FileRecords {
  /** The epoch formats, each a thousand times finer than the one before. */
  private static final List<String> EPOCH_FORMATS =
      List.of("epoch-seconds", "epoch-millis", "epoch-micros", "epoch-nanos");

  private final TypedFile file;
  private final EventTable table;
  private final List<Column> stored;

  /** The columns that the file does not have itself, such as those that its folders give it. */
  private final Map<String, @Nullable String> partition;

  private final TreeAsCsv csv;
  private final TimeFormat timeParser;
  private final String timeSource;
  private final List<String> idSources = new ArrayList<>();

  /** The default of each field from which the event id is derived, by its source. */
  private final Map<String, @Nullable String> unsetId = new LinkedHashMap<>();

  TypedEvents(InputFile input, EventTable table, Map<String, @Nullable String> defaults)
      throws IOException {
    EventOptions options = new EventOptions(table);
    this.table = table;
    file = TypedFile.open(input, table.format().debezium());
    stored = file.columns();
    partition = defaults;
    partition
        .keySet()
        .removeIf(name -> stored.stream().anyMatch(own -> own.name().equalsIgnoreCase(name)));
    csv = new TreeAsCsv(table);
    timeParser = options.eventTimes();
    timeSource = timeSource(table);
    UserField.of(table).forEach(field -> idSources.add(field.source()));
    table.fields().stream()
        .filter(field -> field.name().equals(EventTable.EVENT_ID))
        .forEach(field -> idSources.add(field.source()));
    for (int column : EventIdFields.of(table)) {
      String source = table.fields().get(column).source();
      unsetId.put(source, file.unset(source));
    }
  }

  static EventTable losslessTable(InputFile file, EventTable table) throws IOException {
    try (TypedFile typed = TypedFile.open(file)) {
      String time = timeSource(TextRows.table(table));
      EventTable json =
          EventOptions.asJson(
              table,
              typed.columns().stream()
                  .anyMatch(column -> isTimeAt(time, column.name(), column.type())));
      return table.format().binary() || table.format().changeLog()
          ? json.with(table.format(), json.fields(), json.options())
          : json;
    }
  }

  List<Column> columns() {
    List<Column> columns = new ArrayList<>(stored);
    if (!stored.isEmpty()) {
      partition.keySet().forEach(name -> columns.add(new Column(name, ValueType.STRING)));
    }
    return columns;
  }

  @Override
  public @Nullable RawRecord next() {
    TableRow row = file.nextExact();
    if (row == null) {
      return null;
    } else if (row.fault() != null) {
      return new RawRecord(new byte[0], row.location(), null)
          .markedRejected(new Rejection(row.reason(), row.fault()));
    }
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    for (Column column : stored) {
      fields.put(column.name(), JsonTree.of(column.type(), row.cells().get(column.name())));
    }
    fields.putAll(partition);
    clearUnsetId(fields);
    try {
      for (String source : idSources) {
        if (Trees.find(fields, source).map(Map.Entry::getValue).orElse(null) instanceof Float id) {
          requireAllDigits(id, source);
        }
      }
      if (table.options().containsKey(EventTable.TIME_FORMAT)) {
        Trees.find(fields, timeSource)
            .filter(field -> field.getValue() instanceof Temporal)
            .ifPresent(field -> field.setValue(inTimeFormat(field.getValue())));
      }
      return record(fields, row.location());
    } catch (BadRecord e) {
      return record(fields, row.location()).markedRejected(e.rejection());
    }
  }

  @Override
  public long bytesRead() {
    return file.bytesRead();
  }

  @Override
  public void close() throws IOException {
    file.close();
  }

  /** A default is no id, in a file as in a record. */
  private void clearUnsetId(Map<String, @Nullable Object> fields) {
    for (Map.Entry<String, @Nullable String> id : unsetId.entrySet()) {
      Object value = Trees.find(fields, id.getKey()).map(Map.Entry::getValue).orElse(null);
      if (value != null && !Coercion.text(value).equals(id.getValue())) {
        return;
      }
    }
    unsetId.keySet().forEach(id -> Trees.find(fields, id).ifPresent(it -> it.setValue(null)));
  }

  /** The decoder cannot make this check, because a record does not say that a number is a FLOAT. */
  private static void requireAllDigits(Float id, String source) {
    try {
      Numbers.requireAllDigits(id);
    } catch (BadRecord e) {
      throw e.in(source);
    }
  }

  private RawRecord record(Map<String, @Nullable Object> fields, String origin) {
    RawRecord record =
        table.format() == EventTable.Format.CSV
            ? csv.record(fields, origin)
            : new RawRecord(JsonTree.format(fields).getBytes(UTF_8), origin, null);
    return Objects.requireNonNull(record.value()).length > Limits.RECORD_BYTES
        ? record.markedRejected(Limits.OVERSIZED)
        : record;
  }

  /** Throws {@link BadRecord} if the job would read another millisecond from the result. */
  private String inTimeFormat(@Nullable Object time) {
    String format = Objects.requireNonNull(table.options().get(EventTable.TIME_FORMAT));
    Instant instant =
        new DefaultTimes(table.zone()).read(ValueText.format(Objects.requireNonNull(time)));
    int unit = EPOCH_FORMATS.indexOf(format.toLowerCase(Locale.ROOT));
    String text =
        unit < 0
            ? DateTimeFormatter.ofPattern(format, Locale.ENGLISH)
                .format(instant.atZone(table.zone()))
            : BigDecimal.valueOf(instant.toEpochMilli(), 3 - 3 * unit)
                .stripTrailingZeros()
                .toPlainString();
    if (timeParser.read(text).toEpochMilli() != instant.toEpochMilli()) {
      throw BadRecord.wrongType(
              instant.toString(),
              "cannot be written exactly with '%s' = '%s'"
                  .formatted(EventTable.TIME_FORMAT, format))
          .in(EventTable.EVENT_TIME);
    }
    return text;
  }

  private static String timeSource(EventTable table) {
    int index = table.indexOf(EventTable.EVENT_TIME);
    return index < 0 ? "" : table.fields().get(index).source();
  }

  /** Whether the source is this field or one inside it, and holds neither numbers nor strings. */
  private static boolean isTimeAt(String source, String path, ValueType type) {
    for (int i = 0; i < type.names().size(); i++) {
      if (isTimeAt(source, path + "." + type.names().get(i), type.child(i))) {
        return true;
      }
    }
    return source.equalsIgnoreCase(path) && !type.numeric() && !type.equals(ValueType.STRING);
  }
}
