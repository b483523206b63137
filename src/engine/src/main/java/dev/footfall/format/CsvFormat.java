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
 * Reads a CSV record by the names that come with it, if it has any. Otherwise its cells follow the
 * declared order, and cells after those are ignored.
 */
public final class CsvFormat implements RecordFormat {
  private final List<ColumnReader> slots;
  private final CsvDialect dialect;
  private final DottedThousands thousands;
  private final @Nullable String nullLiteral;
  // For the last record: its names, how many cells it needs, and each column's place or -1.
  private @Nullable String names;
  private int width;
  private int[] places;

  CsvFormat(List<ColumnReader> slots, EventTable table) {
    EventOptions options = new EventOptions(table);
    this.thousands = new DottedThousands(table, options.recordDelimiter());
    this.slots = slots;
    this.dialect = new CsvDialect(options.recordDelimiter());
    this.nullLiteral = options.nullLiteral();
    this.width = slots.size();
    this.places = IntStream.range(0, width).toArray();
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
    IntFunction<String> ofColumn = column -> places[column] < 0 ? "" : texts.get(places[column]);
    thousands.check(ofColumn);
    for (ColumnReader slot : slots) {
      String text = ofColumn.apply(slot.index());
      if (!text.isEmpty()) {
        read(text, slot, cells, sent);
      }
    }
    return null;
  }

  /** The names that go with a record whose cells are the table's columns. */
  public static String names(EventTable table) {
    return table.fields().stream().map(EventTable.Field::source).collect(joining("\n"));
  }

  private void locate(@Nullable String recordNames) {
    names = recordNames;
    List<String> known =
        recordNames == null ? List.of() : recordNames.toLowerCase(Locale.ROOT).lines().toList();
    width = recordNames == null ? slots.size() : known.size();
    places =
        slots.stream()
            .mapToInt(
                slot -> {
                  String source = slot.source().toLowerCase(Locale.ROOT);
                  boolean inPlace =
                      recordNames == null
                          || (slot.index() < width && known.get(slot.index()).equals(source));
                  return inPlace ? slot.index() : known.indexOf(source);
                })
            .toArray();
  }

  /** Refuses a record of several rows, since all but the first would be lost. */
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
      String text, ColumnReader slot, @Nullable Object[] cells, @Nullable SentValue[] sent) {
    try {
      if (text.equals(nullLiteral) || slot.type().scalar()) {
        Object cell = text.equals(nullLiteral) ? null : slot.scalars().fromText(text, slot.type());
        cells[slot.index()] = cell;
        sent[slot.index()] = cell instanceof String ? null : new SentValue(text, false);
        return;
      }
      try (JsonValues json = new JsonValues(text.getBytes(UTF_8))) {
        json.parser().nextToken();
        cells[slot.index()] = json.readColumn(slot);
        json.requireEnd();
        // Nothing undeclared is kept of a CSV record.
        sent[slot.index()] = json.skippedField() ? null : json.sent();
      } catch (IOException e) {
        throw JsonSyntax.explain(e);
      }
    } catch (BadRecord e) {
      throw e.in(slot.name());
    }
  }
}
