package dev.footfall.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.footfall.event.BadRecord;
import dev.footfall.event.RawRecord;
import dev.footfall.event.Reason;
import dev.footfall.event.SentValue;
import dev.footfall.event.text.CsvOptions;
import dev.footfall.schema.EventTable;
import dev.footfall.value.ValueType;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads a record that is one CSV row. If the record comes with column names, its cells are matched
 * to the table's columns by name. Otherwise the cells must follow the declared order, and any extra
 * cells are ignored.
 */
final class CsvFormat implements RecordFormat {
  private final List<ColumnReader> columns;
  private final CsvDialect ofProducers;

  /** Splits the records that come with column names, which {@link CsvRecordWriter} has written. */
  private final CsvDialect ofFiles;

  private final DottedThousands thousands;
  private final @Nullable String nullLiteral;
  // The layout of the last record: its column names, the number of cells that it needs, and the
  // index of each column's cell (-1 if it has none).
  private @Nullable String names;
  private int width;
  private int[] cellIndexes;

  CsvFormat(List<ColumnReader> columns, EventTable table) {
    CsvOptions options = CsvOptions.of(table);
    this.thousands = new DottedThousands(table, options.recordDelimiter());
    this.columns = columns;
    this.ofProducers = new CsvDialect(options.recordDelimiter(), options);
    this.ofFiles = new CsvDialect(options.recordDelimiter(), CsvOptions.DEFAULTS);
    this.nullLiteral = options.nullLiteral();
    this.width = columns.size();
    this.cellIndexes = IntStream.range(0, width).toArray();
  }

  @Override
  public List<Part> split(RawRecord record, byte[] value) {
    return List.of((cells, sent) -> read(record, value, cells, sent));
  }

  private @Nullable String read(
      RawRecord record, byte[] value, @Nullable Object[] cells, @Nullable SentValue[] sent) {
    if (!Objects.equals(record.columns(), names)) {
      locate(record.columns());
    }
    CsvDialect dialect = names == null ? ofProducers : ofFiles;
    List<String> texts = dialect.split(oneRow(new String(value, UTF_8), dialect), width);
    if (texts.size() < width) {
      throw new BadRecord(
          Reason.TOO_FEW_CELLS,
          "the row has " + texts.size() + " cells and the table declares " + width);
    }
    IntFunction<String> ofColumn =
        column -> cellIndexes[column] < 0 ? "" : texts.get(cellIndexes[column]);
    thousands.check(ofColumn);
    for (ColumnReader column : columns) {
      String text = ofColumn.apply(column.index());
      int cell = cellIndexes[column.index()];
      if (column.type().kind() == ValueType.Kind.STRING
          && names != null
          && cell >= 0
          && dialect.wasQuoted(cell)) {
        cells[column.index()] = text;
      } else if (!text.isEmpty()) {
        read(text, column, cells, sent);
      }
    }
    return null;
  }

  private void locate(@Nullable String recordNames) {
    names = recordNames;
    List<String> known =
        recordNames == null ? List.of() : recordNames.toLowerCase(Locale.ROOT).lines().toList();
    width = recordNames == null ? columns.size() : known.size();
    cellIndexes =
        columns.stream()
            .mapToInt(
                column -> {
                  String source = column.source().toLowerCase(Locale.ROOT);
                  boolean inPlace =
                      recordNames == null
                          || (column.index() < width && known.get(column.index()).equals(source));
                  return inPlace ? column.index() : known.indexOf(source);
                })
            .toArray();
  }

  /** Rejects a record that has several rows, because all but the first would be lost. */
  private static String oneRow(String record, CsvDialect dialect) {
    int end = record.length();
    while (end > 0 && (record.charAt(end - 1) == '\n' || record.charAt(end - 1) == '\r')) {
      end--;
    }
    String row = record.substring(0, end);
    boolean open = false;
    int start = 0;
    for (int stop = row.indexOf('\n'); stop >= 0; stop = row.indexOf('\n', start)) {
      open = dialect.quotes(row.substring(start, stop), open) == CsvDialect.Quotes.OPEN;
      if (!open) {
        throw new BadRecord(Reason.MALFORMED, "the record has several rows; send one a record");
      }
      start = stop + 1;
    }
    return row;
  }

  private void read(
      String text, ColumnReader column, @Nullable Object[] cells, @Nullable SentValue[] sent) {
    try {
      if (text.equals(nullLiteral) || column.type().scalar()) {
        Object cell =
            text.equals(nullLiteral) ? null : column.scalars().fromText(text, column.type());
        cells[column.index()] = cell;
        sent[column.index()] = cell instanceof String ? null : new SentValue(text, false);
        return;
      }
      try (JsonValues json = new JsonValues(text.getBytes(UTF_8))) {
        json.parser().nextToken();
        cells[column.index()] = json.readColumn(column);
        json.requireEnd();
        // Undeclared data of a CSV record is never stored, and this text would contain some.
        sent[column.index()] = json.skippedField() ? null : json.sent();
      } catch (IOException e) {
        throw JsonSyntax.explain(e);
      }
    } catch (BadRecord e) {
      throw e.in(column.name());
    }
  }
}
