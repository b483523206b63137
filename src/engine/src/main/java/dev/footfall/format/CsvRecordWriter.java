package dev.footfall.format;

import static java.util.stream.Collectors.joining;

import dev.footfall.event.text.CsvOptions;
import dev.footfall.schema.EventTable;
import org.jspecify.annotations.Nullable;

/**
 * Writes the CSV records that Footfall itself makes from files. Such a record has the table's
 * columns in order, and travels with their {@link #names}. It has the table's delimiter, but always
 * standard quotes, because a table that disables quotes could not hold every cell.
 *
 * <p>A cell in quotes is always a value, even if it is empty or is the null literal. An instance is
 * for one thread.
 */
public final class CsvRecordWriter {
  private final char delimiter;
  private final @Nullable String nullLiteral;
  private final String names;
  private final StringBuilder record = new StringBuilder();

  public CsvRecordWriter(EventTable table) {
    CsvOptions options = CsvOptions.of(table);
    delimiter = options.recordDelimiter();
    nullLiteral = options.nullLiteral();
    names = table.fields().stream().map(EventTable.Field::source).collect(joining("\n"));
  }

  public String names() {
    return names;
  }

  /** Adds a cell of a text file, which means NULL if it is empty or is the null literal. */
  public void addCell(String text) {
    if (isPlain(text)) {
      record.append(text).append(delimiter);
    } else {
      addValue(text.equals(nullLiteral) ? null : text);
    }
  }

  /** Adds the text of a value that is NULL only if it is null. */
  public void addValue(@Nullable String text) {
    if (text != null) {
      boolean plain = isPlain(text) && !text.isEmpty() && !text.equals(nullLiteral);
      record.append(plain ? text : '"' + text.replace("\"", "\"\"") + '"');
    }
    record.append(delimiter);
  }

  /** Returns the record of the cells that have been added, and starts the next. */
  public String finish() {
    String text = record.substring(0, record.length() - 1);
    record.setLength(0);
    return text;
  }

  private boolean isPlain(String text) {
    boolean plain = text.length() == text.trim().length();
    for (int i = 0; plain && i < text.length(); i++) {
      char c = text.charAt(i);
      plain = c != delimiter && c != '"' && c != '\n';
    }
    return plain;
  }
}
