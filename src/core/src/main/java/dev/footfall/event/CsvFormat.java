package dev.footfall.event;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.footfall.feature.EventTable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a record whose cells follow the declared order. Cells after those are ignored. */
final class CsvFormat implements RecordFormat {
  private final List<Slot> slots;
  private final CsvDialect dialect;
  private final DottedThousands thousands;
  private final @Nullable String nullLiteral;

  CsvFormat(List<Slot> slots, EventTable table) {
    EventOptions options = new EventOptions(table);
    this.thousands = new DottedThousands(table, options.recordDelimiter());
    this.slots = slots;
    this.dialect = new CsvDialect(options.recordDelimiter());
    this.nullLiteral = options.nullLiteral();
  }

  @Override
  public @Nullable String read(byte[] record, @Nullable Object[] cells) {
    List<String> texts = dialect.split(oneRow(new String(record, UTF_8)));
    if (texts.size() < slots.size()) {
      throw new BadRecord(
          Reason.TOO_FEW_CELLS,
          "the row has " + texts.size() + " cells and the table declares " + slots.size());
    }
    thousands.check(texts::get);
    for (Slot slot : slots) {
      String text = texts.get(slot.index());
      if (!text.isEmpty() && !text.equals(nullLiteral)) {
        cells[slot.index()] = value(text, slot);
      }
    }
    return null;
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

  private static @Nullable Object value(String text, Slot slot) {
    try {
      return slot.type().scalar()
          ? slot.scalars().fromText(text, slot.type())
          : JsonValues.parse(text.getBytes(UTF_8), slot);
    } catch (BadRecord e) {
      throw e.in(slot.name());
    }
  }
}
