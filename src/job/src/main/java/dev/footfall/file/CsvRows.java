package dev.footfall.file;

import dev.footfall.event.BadRecord;
import dev.footfall.event.Limits;
import dev.footfall.event.Reason;
import dev.footfall.event.Rejection;
import dev.footfall.format.CsvDialect;
import dev.footfall.format.CsvDialect.Quotes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Splits a CSV file into rows. A row can span several lines, because a quoted cell may contain line
 * breaks. If a quote is never closed, only the line that opens it is rejected, and reading
 * continues with the next line.
 */
record CsvRows(Lines lines, CsvDialect dialect) {
  /** How many lines are searched for a closing quote. */
  private static final int MAX_LINES = 10_000;

  /** A row's cells or, if it could not be split, the reason. */
  record Row(Line line, List<String> cells, @Nullable Rejection fault) {}

  /** Returns the next row that is not empty, or null at the end of the file. */
  @Nullable Row next() throws IOException {
    for (Line line = lines.next(); line != null; line = lines.next()) {
      Row row = row(line);
      if (row.fault() != null || !allEmpty(row.cells())) {
        return row;
      }
    }
    return null;
  }

  private Row row(Line first) throws IOException {
    if (first.oversized()) {
      return new Row(first, List.of(), Limits.OVERSIZED);
    }
    Line whole = dialect.quotes(first.bytes(), false) == Quotes.OPEN ? continued(first) : first;
    if (whole == null) {
      return new Row(first, List.of(), new Rejection(Reason.MALFORMED, "a quote is not closed"));
    }
    try {
      return new Row(whole, dialect.split(whole.bytes()), null);
    } catch (BadRecord e) {
      return new Row(whole, List.of(), e.rejection());
    }
  }

  private @Nullable Line continued(Line first) throws IOException {
    List<Line> rest = new ArrayList<>();
    long size = first.bytes().length();
    Quotes quotes = Quotes.OPEN;
    while (quotes == Quotes.OPEN && size <= Limits.RECORD_BYTES && rest.size() < MAX_LINES) {
      Line line = lines.next();
      if (line == null) {
        break;
      }
      rest.add(line);
      size += line.bytes().length() + 1;
      quotes = dialect.quotes(line.bytes(), true);
    }
    if (quotes != Quotes.CLOSED || size > Limits.RECORD_BYTES) {
      lines.unread(rest);
      return null;
    }
    return first.with(
        rest.stream().map(Line::bytes).collect(Collectors.joining("\n", first.bytes() + "\n", "")));
  }

  private static boolean allEmpty(List<String> cells) {
    for (String cell : cells) {
      if (!cell.isEmpty()) {
        return false;
      }
    }
    return true;
  }
}
