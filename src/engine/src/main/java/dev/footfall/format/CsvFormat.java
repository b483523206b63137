package dev.footfall.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.footfall.event.BadRecord;
import dev.footfall.event.RawRecord;
import dev.footfall.event.Reason;
import dev.footfall.event.SentValue;
import dev.footfall.event.text.EventOptions;
import dev.footfall.schema.EventTable;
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
public final class CsvFormat implements RecordFormat {
  private final List<ColumnReader> columns;
  private final CsvDialect dialect;
  private final DottedThousands thousands;
  private final @Nullable String nullLiteral;
  // The layout of the last record: its column names, the number of cells that it needs, and the
  // index of each column's cell (-1 if it has none).
  private @Nullable String names;
  private int width;
  private int[] cellIndexes;

  CsvFormat(List<ColumnReader> columns, EventTable table) {
    EventOptions options = new EventOptions(table);
    this.thousands = new DottedThousands(table, options.recordDelimiter());
    this.columns = columns;
    this.dialect = new CsvDialect(options.recordDelimiter());
    this.nullLiteral = options.nullLiteral();
    this.width = columns.size();
    this.cellIndexes = IntStream.range(0, width).toArray();
  }

  @Override
  public @Nullable String read(
      RawRecord record, byte[] value, @Nullable Object[] cells, @Nullable SentValue[] sent) {
    if (!Objects.equals(record.columns(), names)) {
      locate(record.columns());
    }
    List<String> texts = dialect.split(oneRow(new String(value, UTF_8)));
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
      if (!text.isEmpty()) {
        read(text, column, cells, sent);
      }
    }
    return null;
  }

  /** Returns the column names for a record whose cells are the table's columns in order. */
  public static String names(EventTable table) {
    return table.fields().stream().map(EventTable.Field::source).collect(joining("\n"));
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
  private String oneRow(String record) {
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
    if (dialect.quotes(row.substring(start), open) != CsvDialect.Quotes.CLOSED) {
      throw new BadRecord(Reason.MALFORMED, "a quote is not closed");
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
