package dev.footfall.format;

import dev.footfall.event.BadRecord;
import dev.footfall.event.Reason;
import dev.footfall.event.text.CsvOptions;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;

/**
 * Splits rows of delimited text. Spaces around a cell are dropped unless they are inside its
 * quotes. An instance is for one thread.
 *
 * <p>CSV libraries guess at a cell whose quotes are wrong, and take the end of their input as a
 * closing quote. This class rejects such a row instead, and names the option that would read it.
 */
public final class CsvDialect {
  public static final int MAX_CELLS = 16_384;

  private static final int NONE = -1;

  /** The state of the quotes at the end of a line. */
  public enum Quotes {
    CLOSED,
    /** The line ends inside a quoted cell, or its line break is escaped. */
    OPEN,
    /**
     * Text followed the quote that closed a cell from an earlier line, so the opening quote was
     * probably a stray one.
     */
    STRAY
  }

  private final char delimiter;
  private final CsvOptions options;
  private final int quote;
  private final int escape;

  // The row that is being split: the position in it, its quoted cells, and whether one of those
  // ended in a backslash.
  private int at;
  private final BitSet quoted = new BitSet();
  private boolean endedInBackslash;
  private boolean escapesUnquoted;

  public CsvDialect(char delimiter, CsvOptions options) {
    this.delimiter = delimiter;
    this.options = options;
    this.quote = options.quote().map(Integer::valueOf).orElse(NONE);
    this.escape = options.escape().map(Integer::valueOf).orElse(NONE);
  }

  public char delimiter() {
    return delimiter;
  }

  public CsvOptions options() {
    return options;
  }

  /**
   * Returns the cells of one row, or throws {@link BadRecord}. This is the per-event path.
   *
   * <p>Spark escapes only inside quotes, and writes {@code C:\temp\} as it is. Some other writers
   * escape a delimiter instead of quoting its cell. The number of cells tells the two apart.
   *
   * @param width the number of cells that a row should have, or 0 if that is not known
   */
  public List<String> split(String row, int width) {
    List<String> cells = split(row, quote == NONE);
    if (escape != NONE && quote != NONE && width > 0 && cells.size() > width) {
      List<String> escaped = split(row, true);
      return escaped.size() == width ? escaped : split(row, false);
    }
    return cells;
  }

  private List<String> split(String row, boolean escapesAnywhere) {
    escapesUnquoted = escapesAnywhere;
    quoted.clear();
    endedInBackslash = false;
    boolean plain = row.indexOf(quote) < 0 && row.indexOf(escape) < 0;
    List<String> cells = new ArrayList<>();
    for (at = 0; at <= row.length(); at++) {
      if (cells.size() == MAX_CELLS) {
        throw new BadRecord(Reason.TOO_LARGE, "the row has more than " + MAX_CELLS + " cells");
      }
      cells.add(plain ? plainCell(row) : cell(row, cells.size()));
    }
    return cells;
  }

  /** Returns the cells of one row, or none if it cannot be split. */
  public List<String> trySplit(String row) {
    try {
      return split(row, 0);
    } catch (BadRecord e) {
      return List.of();
    }
  }

  /** Whether a cell of the last row was in quotes. */
  boolean wasQuoted(int cell) {
    return quoted.get(cell);
  }

  /**
   * Scans the quotes of a line.
   *
   * @param open whether the line starts inside a quoted cell
   */
  public Quotes quotes(String line, boolean open) {
    boolean inside = open && quote != NONE;
    int length = line.indexOf(quote) < 0 && line.indexOf(escape) < 0 ? 0 : line.length();
    for (int i = 0; i < length; i++) {
      char c = line.charAt(i);
      if (c == escape && ++i == length && quote == NONE) {
        return Quotes.OPEN;
      } else if (c != quote) {
        continue;
      }
      if (!inside) {
        inside = isCellEdge(line, i, -1);
      } else if (i + 1 < length && line.charAt(i + 1) == quote) {
        i++;
      } else if (isCellEdge(line, i, 1) || !open) {
        inside = false;
      } else {
        return Quotes.STRAY;
      }
    }
    return inside ? Quotes.OPEN : Quotes.CLOSED;
  }

  /** Returns the rejection of a row with wrong quotes, which names the option that may read it. */
  public BadRecord badQuotes(String row, String problem) {
    return new BadRecord(
        Reason.MALFORMED,
        backslashAdvice(row)
            .orElse(
                "%s; if cells are never quoted, %s"
                    .formatted(problem, options.advice(CsvOptions.NO_QUOTES, "true"))));
  }

  /** Returns advice for a row with wrong quotes, if a backslash may be the cause. */
  public Optional<String> backslashAdvice(String row) {
    return escape == NONE && row.contains("\\" + (char) quote)
        ? Optional.of(
            "the row has a backslash before a quote; if it escapes the quote, as in Spark's files, "
                + options.advice(CsvOptions.ESCAPE, "\\"))
        : Optional.empty();
  }

  // Each of the following methods reads the cell that starts at the position, and stops at the
  // delimiter after it or at the end of the row.

  private String plainCell(String row) {
    int start = at;
    int end = row.indexOf(delimiter, start);
    at = end < 0 ? row.length() : end;
    return row.substring(start, at).trim();
  }

  private String cell(String row, int index) {
    while (at < row.length() && row.charAt(at) <= ' ' && row.charAt(at) != delimiter) {
      at++;
    }
    if (at < row.length() && row.charAt(at) == quote) {
      return quotedCell(row, index);
    }
    String text = unquotedCell(row);
    if (endedInBackslash && text.indexOf(quote) >= 0) {
      throw badQuotes(row, "a quote is not opened");
    }
    return text;
  }

  private String unquotedCell(String row) {
    StringBuilder text = new StringBuilder();
    int kept = 0;
    for (; at < row.length() && row.charAt(at) != delimiter; at++) {
      boolean escaped =
          append(
              row, text, escapesUnquoted || (at + 1 < row.length() && row.charAt(at + 1) == quote));
      kept = escaped || row.charAt(at) > ' ' ? text.length() : kept;
    }
    return text.substring(0, kept);
  }

  private String quotedCell(String row, int index) {
    int start = at;
    StringBuilder text = new StringBuilder();
    for (at++; at < row.length(); at++) {
      if (row.charAt(at) != quote) {
        append(row, text, true);
      } else if (at + 1 < row.length() && row.charAt(at + 1) == quote) {
        text.append(row.charAt(++at));
      } else if (isCellEdge(row, at, 1)) {
        endedInBackslash |= escape == NONE && row.charAt(at - 1) == '\\';
        quoted.set(index);
        plainCell(row);
        return text.toString();
      } else {
        return cellStartingWithQuote(row, start);
      }
    }
    throw badQuotes(row, "a quote is not closed");
  }

  /**
   * Reads a cell such as {@code "Lux" lamp}, whose quotes are part of its text. Throws if the cell
   * may instead be a quoted one whose inner quotes are not doubled.
   */
  private String cellStartingWithQuote(String row, int start) {
    int innerQuote = at;
    at = start;
    String text = unquotedCell(row);
    boolean balanced = text.chars().filter(c -> c == quote).count() % 2 == 0;
    if (at < innerQuote
        || !balanced
        || text.charAt(text.length() - 1) == quote
        || row.charAt(innerQuote - 1) == '\\') {
      throw badQuotes(row, "a quoted cell has a quote inside that is not doubled");
    }
    return text;
  }

  /**
   * Appends the character at the position, or the one that an escape there stands for. An unknown
   * escape is kept, so that the null literal {@code \N} still matches. Returns whether it read an
   * escape.
   */
  private boolean append(String row, StringBuilder text, boolean escapes) {
    if (escapes && row.charAt(at) == escape && at + 1 < row.length()) {
      char next = row.charAt(at + 1);
      int control = "nrt0\n".indexOf(next);
      if (control >= 0 || next == quote || next == escape || next == delimiter) {
        text.append(control < 0 ? next : "\n\r\t\0\n".charAt(control));
        at++;
        return true;
      }
    }
    text.append(row.charAt(at));
    return false;
  }

  private boolean isCellEdge(String line, int position, int direction) {
    for (int i = position + direction; i >= 0 && i < line.length(); i += direction) {
      if (line.charAt(i) == delimiter || line.charAt(i) > ' ') {
        return line.charAt(i) == delimiter;
      }
    }
    return true;
  }
}
