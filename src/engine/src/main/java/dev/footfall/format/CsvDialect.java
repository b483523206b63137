package dev.footfall.format;

import com.univocity.parsers.csv.CsvParser;
import com.univocity.parsers.csv.CsvParserSettings;
import com.univocity.parsers.csv.UnescapedQuoteHandling;
import dev.footfall.event.BadRecord;
import dev.footfall.event.Reason;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Splits and joins CSV rows that have a given delimiter. Spaces around a cell are dropped unless
 * they are inside its quotes. An instance is for one thread.
 */
public final class CsvDialect {
  public static final int MAX_CELLS = 16_384;

  private static final char QUOTE = '"';

  /** The state of the quotes at the end of a line. */
  public enum Quotes {
    CLOSED,
    /** The line ends inside a quoted cell. */
    OPEN,
    /**
     * Text followed the quote that closed a cell from an earlier line, so the opening quote was
     * probably a stray one.
     */
    STRAY
  }

  private final char delimiter;
  private final CsvParser parser;

  public CsvDialect(char delimiter) {
    this.delimiter = delimiter;
    CsvParserSettings settings = settings();
    settings.getFormat().setDelimiter(delimiter);
    settings.setUnescapedQuoteHandling(UnescapedQuoteHandling.STOP_AT_DELIMITER);
    this.parser = new CsvParser(settings);
  }

  public static CsvParserSettings settings() {
    CsvParserSettings settings = new CsvParserSettings();
    settings.getFormat().setLineSeparator("\n");
    settings.setCommentProcessingEnabled(false);
    settings.setReadInputOnSeparateThread(false);
    settings.setMaxCharsPerColumn(-1);
    settings.setMaxColumns(MAX_CELLS + 1);
    settings.setNullValue("");
    settings.setEmptyValue("");
    return settings;
  }

  public char delimiter() {
    return delimiter;
  }

  /** Returns the cells of one row, whose quotes must be closed. */
  public List<String> split(String row) {
    if (row.length() >= MAX_CELLS && row.chars().filter(c -> c == delimiter).count() >= MAX_CELLS) {
      requireFewCells(row);
    }
    if (row.indexOf(QUOTE) >= 0) {
      return Arrays.asList(parser.parseLine(row));
    }
    // The per-event path: with no quotes there is nothing to parse.
    List<String> cells = new ArrayList<>();
    int start = 0;
    for (int end = row.indexOf(delimiter); end >= 0; end = row.indexOf(delimiter, start)) {
      cells.add(row.substring(start, end).trim());
      start = end + 1;
    }
    cells.add(row.substring(start).trim());
    return cells;
  }

  public void append(StringBuilder row, String cell, boolean first) {
    if (!first) {
      row.append(delimiter);
    }
    boolean plain = cell.length() == cell.trim().length();
    for (int i = 0; plain && i < cell.length(); i++) {
      char c = cell.charAt(i);
      plain = c != delimiter && c != QUOTE && c != '\n';
    }
    row.append(plain ? cell : QUOTE + cell.replace("\"", "\"\"") + QUOTE);
  }

  /**
   * Scans the quotes of a line. The CSV parser cannot do this, because it treats the end of its
   * input as a closing quote.
   *
   * @param open whether the line starts inside a quoted cell
   */
  public Quotes quotes(String line, boolean open) {
    boolean inside = open;
    for (int at = line.indexOf(QUOTE); at >= 0; at = line.indexOf(QUOTE, at + 1)) {
      if (!inside) {
        inside = isCellEdge(line, at, -1);
      } else if (at + 1 < line.length() && line.charAt(at + 1) == QUOTE) {
        at++;
      } else if (isCellEdge(line, at, 1) || !open) {
        inside = false;
      } else {
        return Quotes.STRAY;
      }
    }
    return inside ? Quotes.OPEN : Quotes.CLOSED;
  }

  private boolean isCellEdge(String line, int quote, int direction) {
    for (int at = quote + direction; at >= 0 && at < line.length(); at += direction) {
      if (line.charAt(at) == delimiter || line.charAt(at) > ' ') {
        return line.charAt(at) == delimiter;
      }
    }
    return true;
  }

  private void requireFewCells(String row) {
    int cells = 1;
    boolean inside = false;
    for (int i = 0; i < row.length(); i++) {
      inside ^= row.charAt(i) == QUOTE;
      cells += !inside && row.charAt(i) == delimiter ? 1 : 0;
    }
    if (cells > MAX_CELLS) {
      throw new BadRecord(Reason.TOO_LARGE, "the row has more than " + MAX_CELLS + " cells");
    }
  }
}
