package dev.footfall.file;

import dev.footfall.FootfallException;
import dev.footfall.event.BadRecord;
import dev.footfall.event.Limits;
import dev.footfall.event.Rejection;
import dev.footfall.event.text.CsvOptions;
import dev.footfall.format.CsvDialect;
import dev.footfall.format.CsvDialect.Quotes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Splits a CSV file into rows. A row can span several lines, because a quoted cell may contain line
 * breaks. If a quote is never closed, only the line that opens it is rejected, and reading
 * continues with the next line. If a quoted cell seems to hold whole rows, the file is refused.
 *
 * @param width the number of cells that a row should have, or 0 if that is not known
 */
record CsvRows(Lines lines, CsvDialect dialect, int width) {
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

  /** Reads to the end without splitting the rows. Throws if quotes would hide some of them. */
  void checkQuotes() throws IOException {
    for (Line line = lines.next(); line != null; line = lines.next()) {
      if (!line.oversized() && dialect.quotes(line.bytes(), false) == Quotes.OPEN) {
        continued(line);
      }
    }
  }

  private Row row(Line first) throws IOException {
    if (first.oversized()) {
      return new Row(first, List.of(), Limits.OVERSIZED);
    }
    Line whole = dialect.quotes(first.bytes(), false) == Quotes.OPEN ? continued(first) : first;
    if (whole == null) {
      return new Row(
          first, List.of(), dialect.badQuotes(first.bytes(), "a quote is not closed").rejection());
    }
    try {
      return new Row(whole, dialect.split(whole.bytes(), width), null);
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
    if (!dialect.options().statesQuoting()
        && rest.stream().anyMatch(line -> areAlike(first, line))) {
      throw hidesRows(first, rest.get(rest.size() - 1));
    }
    Line whole =
        first.with(
            rest.stream()
                .map(Line::bytes)
                .collect(Collectors.joining("\n", first.bytes() + "\n", "")));
    if (dialect.backslashAdvice(first.bytes()).isPresent()
        && dialect.trySplit(whole.bytes()).size() != width) {
      lines.unread(rest);
      return null;
    }
    return whole;
  }

  /**
   * Whether two lines would be rows of one table if quotes meant nothing. They must have a similar
   * number or time in the same place. With a delimiter that is rare in text, such as a tab, it is
   * enough that both are full rows.
   */
  private boolean areAlike(Line one, Line other) {
    String delimiter = String.valueOf(dialect.delimiter());
    String[] ones = StringUtils.splitPreserveAllTokens(one.bytes(), delimiter);
    String[] others = StringUtils.splitPreserveAllTokens(other.bytes(), delimiter);
    return ones.length > 1
        && ones.length == others.length
        && ((ones.length == width && !",;".contains(delimiter))
            || IntStream.range(0, ones.length)
                .anyMatch(
                    i -> shape(ones[i]).contains("0") && shape(ones[i]).equals(shape(others[i]))));
  }

  private static String shape(String cell) {
    return cell.strip().replaceAll("\\d+", "0");
  }

  /** Neither reading is safe: one loses rows, and the other turns a user's text into rows. */
  private FootfallException hidesRows(Line first, Line last) {
    Optional<String> backslash = dialect.backslashAdvice(first.bytes());
    if (backslash.isPresent()) {
      return new FootfallException(
          first.file() + ":" + first.number() + ": " + backslash.get() + ".");
    }
    return new FootfallException(
        ("%s:%s opens a quote that line %s closes, but the lines look like separate rows. If cells"
                + " are never quoted, %s. If this is one cell, %s.")
            .formatted(
                first.file(),
                first.number(),
                last.number(),
                dialect.options().advice(CsvOptions.NO_QUOTES, "true"),
                dialect.options().advice(CsvOptions.QUOTE, "\"")));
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
