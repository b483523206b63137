package dev.footfall.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.footfall.FootfallException;
import dev.footfall.event.BadRecord;
import dev.footfall.event.Limits;
import dev.footfall.event.RawRecord;
import dev.footfall.event.text.DefaultTimes;
import dev.footfall.event.text.EventOptions;
import dev.footfall.event.text.NumberSyntax;
import dev.footfall.event.text.TimeFormat;
import dev.footfall.format.CsvDialect;
import dev.footfall.format.CsvFormat;
import dev.footfall.schema.Column;
import dev.footfall.schema.EventTable;
import dev.footfall.value.ValueJson;
import dev.footfall.value.ValueText;
import dev.footfall.value.ValueType;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.temporal.Temporal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites the rows of a Parquet file as the JSON or CSV records that the event table expects. The
 * rows can then be sent to the table's topic, and are decoded by the same rules as any record.
 */
final class ParquetEvents implements FileRecords {
  /** The epoch formats, each a thousand times finer than the one before. */
  private static final List<String> EPOCH_FORMATS =
      List.of("epoch-seconds", "epoch-millis", "epoch-micros", "epoch-nanos");

  private final ParquetFile file;
  private final EventTable table;
  private final List<Column> columns;
  private final CsvDialect csv;
  private final String csvNames;
  private final boolean decimalCommas;
  private final TimeFormat timeParser;

  /** The column of timestamps that must be rewritten in the table's time format, if any. */
  private final @Nullable Column timeColumn;

  private ParquetEvents(ParquetFile file, EventTable table) {
    EventOptions options = new EventOptions(table);
    this.file = file;
    this.table = table;
    columns = file.columns();
    csv = new CsvDialect(options.recordDelimiter());
    csvNames = CsvFormat.names(table);
    decimalCommas = options.numbers() == NumberSyntax.COMMA;
    timeParser = options.eventTimes();
    timeColumn =
        table.options().containsKey(EventTable.TIME_FORMAT)
            ? typedTime(columns, table).orElse(null)
            : null;
  }

  /** Throws if the file lacks one of the table's columns. */
  static ParquetEvents open(InputFile file, EventTable table) throws IOException {
    ParquetFile parquet = new ParquetFile(file);
    List<Column> columns = parquet.columns();
    for (EventTable.Field field : table.fields()) {
      if (source(columns, field).isEmpty()) {
        parquet.close();
        throw new FootfallException(
            "%s has no column %s; it has %s. Name a column's source with 'fields.<column>'."
                .formatted(
                    file.name(),
                    field.source(),
                    columns.stream().map(Column::name).collect(Collectors.joining(", "))));
      }
    }
    return new ParquetEvents(parquet, table);
  }

  static EventTable losslessTable(InputFile file, EventTable table) throws IOException {
    try (ParquetFile parquet = new ParquetFile(file)) {
      return EventOptions.asJson(table, typedTime(parquet.columns(), table).isPresent());
    }
  }

  @Override
  public @Nullable RawRecord next() {
    TableRow row = file.next();
    if (row == null) {
      return null;
    }
    Map<String, Cell> cells = new LinkedHashMap<>();
    for (Column column : columns) {
      cells.put(column.name(), Cell.of(column.type(), row.cells().get(column.name())));
    }
    try {
      if (timeColumn != null && row.cells().get(timeColumn.name()) instanceof Temporal time) {
        cells.put(timeColumn.name(), new Cell(ValueType.STRING, inTimeFormat(time)));
      }
      return record(cells, row.location());
    } catch (BadRecord e) {
      return record(cells, row.location()).markedRejected(e.in(EventTable.EVENT_TIME).rejection());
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

  private RawRecord record(Map<String, Cell> cells, String origin) {
    boolean json = table.format() == EventTable.Format.JSON;
    byte[] bytes = (json ? json(cells) : csv(cells)).getBytes(UTF_8);
    RawRecord record = new RawRecord(bytes, origin, null, null, json ? null : csvNames);
    return bytes.length > Limits.RECORD_BYTES ? record.markedRejected(Limits.OVERSIZED) : record;
  }

  private static String json(Map<String, Cell> cells) {
    return ValueJson.line(
        json -> {
          json.writeStartObject();
          for (Map.Entry<String, Cell> cell : cells.entrySet()) {
            ValueJson.writeField(
                json, cell.getKey(), cell.getValue().type(), cell.getValue().value());
          }
          json.writeEndObject();
        });
  }

  private String csv(Map<String, Cell> cells) {
    StringBuilder record = new StringBuilder();
    for (int i = 0; i < table.fields().size(); i++) {
      EventTable.Field field = table.fields().get(i);
      Cell cell = find(cells, field.source());
      boolean comma = decimalCommas && cell.type().numeric() && field.type().numeric();
      csv.append(record, comma ? cell.text().replace('.', ',') : cell.text(), i == 0);
    }
    return record.toString();
  }

  /** Throws {@link BadRecord} if the job would read another millisecond from the result. */
  private String inTimeFormat(Temporal time) {
    String format = Objects.requireNonNull(table.options().get(EventTable.TIME_FORMAT));
    Instant instant = new DefaultTimes(table.zone()).read(ValueText.format(time));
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
          "cannot be written exactly with '%s' = '%s'".formatted(EventTable.TIME_FORMAT, format));
    }
    return text;
  }

  /** Follows a dotted path into structs and maps. A path that leads nowhere gives NULL. */
  private static Cell find(Map<String, Cell> cells, String path) {
    for (Map.Entry<String, Cell> cell : cells.entrySet()) {
      String name = cell.getKey();
      if (startsWith(path, name)) {
        return path.length() == name.length()
            ? cell.getValue()
            : find(cell.getValue().parts(), path.substring(name.length() + 1));
      }
    }
    return new Cell(ValueType.STRING, null);
  }

  /** Returns the column of event times, unless it holds plain numbers or strings. */
  private static Optional<Column> typedTime(List<Column> columns, EventTable table) {
    return table.fields().stream()
        .filter(field -> field.name().equals(EventTable.EVENT_TIME))
        .flatMap(field -> source(columns, field).stream())
        .filter(time -> time.type().scalar() && !time.type().numeric())
        .filter(time -> !time.type().equals(ValueType.STRING))
        .findFirst();
  }

  private static Optional<Column> source(List<Column> columns, EventTable.Field field) {
    return columns.stream().filter(column -> startsWith(field.source(), column.name())).findFirst();
  }

  private static boolean startsWith(String path, String name) {
    return path.regionMatches(true, 0, name, 0, name.length())
        && (path.length() == name.length() || path.charAt(name.length()) == '.');
  }

  private record Cell(ValueType type, @Nullable Object value) {

    /** Reads 7.0 as 7, because pandas turns a column of ids into floats if one id is missing. */
    static Cell of(ValueType type, @Nullable Object value) {
      return value instanceof Double number && number == (double) number.longValue()
          ? new Cell(ValueType.BIGINT, number.longValue())
          : new Cell(type, value);
    }

    String text() {
      return value == null
          ? ""
          : type.scalar() ? ValueText.format(value) : ValueJson.format(type, value);
    }

    Map<String, Cell> parts() {
      Map<String, Cell> parts = new LinkedHashMap<>();
      if (value instanceof Map<?, ?> map) {
        map.forEach((key, part) -> parts.put(String.valueOf(key), new Cell(type.child(1), part)));
      } else if (value instanceof List<?> row) {
        for (int i = 0; i < type.names().size(); i++) {
          parts.put(type.names().get(i), new Cell(type.child(i), row.get(i)));
        }
      }
      return parts;
    }
  }
}
