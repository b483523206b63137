package dev.footfall.init;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.footfall.FootfallException;
import dev.footfall.event.text.CsvOptions;
import dev.footfall.file.FileSample;
import dev.footfall.format.CsvDialect;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * The first rows of CSV text whose columns are not declared, with the header set apart.
 *
 * @param header the names of the columns, or null if the text has no header
 * @param rows the rows that have a cell for each column
 */
record CsvTable(@Nullable List<String> header, List<List<String>> rows, int width) {
  /** A time has at least this many digits, and a column's name hardly ever. */
  private static final int TIME_DIGITS = 6;

  private static final int COMPARED_ROWS = 30;

  /** Returns the delimiter that splits the most lines into the same number of cells. */
  static char delimiter(List<String> lines, CsvOptions options) {
    Function<Character, List<List<String>>> split =
        delimiter -> rowOfEachLine(lines, new CsvDialect(delimiter, options));
    // Commas lose a tie, because they also occur in numbers and in text.
    return options
        .delimiter()
        .orElseGet(
            () ->
                Collections.max(
                    FileSample.DELIMITERS,
                    Comparator.comparing(split, Comparator.comparingLong(CsvTable::regularRows))
                        .thenComparing(split, Comparator.comparingInt(CsvTable::usualWidth))
                        .thenComparing(delimiter -> delimiter != ',')));
  }

  /** A row with line breaks in its quotes counts once for each of its lines. */
  private static List<List<String>> rowOfEachLine(List<String> lines, CsvDialect dialect) {
    List<List<String>> rows = new ArrayList<>();
    while (rows.size() < lines.size()) {
      int start = rows.size();
      int end = start + 1;
      CsvDialect.Quotes quotes = dialect.quotes(lines.get(start), false);
      while (quotes == CsvDialect.Quotes.OPEN && end < lines.size()) {
        quotes = dialect.quotes(lines.get(end++), true);
      }
      int length = quotes == CsvDialect.Quotes.CLOSED ? end - start : 1;
      String row = String.join("\n", lines.subList(start, start + length));
      rows.addAll(Collections.nCopies(length, dialect.trySplit(row)));
    }
    return rows;
  }

  /** Counts the rows that have the usual number of cells. */
  static long regularRows(List<List<String>> rows) {
    int width = usualWidth(rows);
    return rows.stream().filter(row -> width > 0 && row.size() == width).count();
  }

  /** Takes rows that may start with a title and a header. */
  static CsvTable of(List<List<String>> rows) {
    int width = usualWidth(rows);
    long fullest =
        rows.stream()
            .limit(COMPARED_ROWS)
            .filter(row -> row.size() == width)
            .mapToLong(CsvTable::filled)
            .max()
            .orElse(0);
    for (int i = 0; i < rows.size(); i++) {
      List<String> row = rows.get(i);
      boolean title = filled(row) < Math.min(3, fullest) || 2 * filled(row) <= fullest;
      if (!title) {
        List<List<String>> below = rows.subList(i + 1, rows.size());
        return isHeader(row, below) ? named(row, below) : unnamed(rows);
      }
    }
    return unnamed(rows);
  }

  static CsvTable unnamed(List<List<String>> rows) {
    int width = usualWidth(rows);
    return new CsvTable(null, fitting(rows, width), width);
  }

  static CsvTable named(List<String> header, List<List<String>> rows) {
    int width = header.size();
    while (width > 0 && header.get(width - 1).isEmpty()) {
      width--;
    }
    return new CsvTable(
        header.subList(0, width).stream().map(StringUtils::normalizeSpace).toList(),
        fitting(rows.stream().filter(row -> !row.equals(header)).toList(), width),
        width);
  }

  /**
   * Adds the rows to a sample as records, and returns them.
   *
   * @param given the names that the user gave the columns, or none
   */
  List<ObjectNode> addTo(Sample sample, List<String> given) {
    List<String> names = names(sample, given);
    List<Integer> readable = new ArrayList<>();
    for (int i = 0; i < width; i++) {
      if (!names.get(i).isBlank() && Collections.frequency(names, names.get(i)) == 1) {
        readable.add(i);
      } else {
        sample.notes.add(
            "Column %d is left out, because the header gives it no name of its own."
                .formatted(i + 1));
      }
    }
    List<ObjectNode> records = new ArrayList<>();
    for (List<String> row : rows) {
      ObjectNode record = JsonNodeFactory.instance.objectNode();
      readable.forEach(i -> record.put(names.get(i), row.get(i)));
      records.add(record);
    }
    sample.records.addAll(records);
    return records;
  }

  private List<String> names(Sample sample, List<String> given) {
    if (header != null && !given.isEmpty()) {
      throw new FootfallException(
          sample.origin + " names its columns itself, so leave out --columns.");
    } else if (header != null && header.stream().anyMatch(name -> name.contains("\uFFFD"))) {
      throw new FootfallException(
          sample.origin + " is not UTF-8 text. Save it as UTF-8 (\"CSV UTF-8\" in Excel).");
    } else if (header != null) {
      return header;
    } else if (!given.isEmpty() && given.size() != width) {
      throw new FootfallException(
          "--columns has %d names, but the rows of %s have %d cells."
              .formatted(given.size(), sample.origin, width));
    }
    sample.options.put(CsvOptions.HEADER, "false");
    sample.unnamed = given.isEmpty();
    return given.isEmpty()
        ? IntStream.rangeClosed(1, width).mapToObj(i -> "column_" + i).toList()
        : given;
  }

  /**
   * A header has words above the columns of numbers and times. If there is no such column, the row
   * is taken for a record, because its cells would otherwise be shown as names.
   */
  private static boolean isHeader(List<String> row, List<List<String>> below) {
    List<List<String>> compared =
        below.stream()
            .filter(other -> other.size() >= row.size() - 1)
            .limit(COMPARED_ROWS)
            .toList();
    if (row.stream().anyMatch(cell -> isFigure(cell) && digits(cell) >= TIME_DIGITS)) {
      return false;
    } else if (compared.isEmpty()) {
      return row.stream().noneMatch(CsvTable::isFigure);
    }
    return IntStream.range(0, row.size())
        .filter(i -> !row.get(i).isEmpty() && !isFigure(row.get(i)))
        .anyMatch(i -> compared.stream().anyMatch(it -> i < it.size() && isFigure(it.get(i))));
  }

  /** Whether a cell is like a number or a time, which may have the name of a day or a month. */
  private static boolean isFigure(String cell) {
    return digits(cell) > 0 && 5 * digits(cell) >= cell.length();
  }

  private static long digits(String cell) {
    return cell.chars().filter(Character::isDigit).count();
  }

  private static long filled(List<String> row) {
    return row.stream().filter(cell -> !cell.isEmpty()).count();
  }

  private static List<List<String>> fitting(List<List<String>> rows, int width) {
    return rows.stream()
        .filter(row -> width > 0 && row.size() >= width)
        .filter(row -> filled(row.subList(width, row.size())) == 0)
        .toList();
  }

  /** Returns the most common number of cells above one, or 0. A tie goes to the first. */
  private static int usualWidth(List<List<String>> rows) {
    Map<Integer, Integer> counts = new LinkedHashMap<>();
    rows.stream()
        .filter(row -> row.size() > 1)
        .forEach(row -> counts.merge(row.size(), 1, Integer::sum));
    return counts.isEmpty()
        ? 0
        : Collections.max(counts.entrySet(), Map.Entry.comparingByValue()).getKey();
  }

  /** Spells a delimiter as the option takes it. */
  static String asOption(char delimiter) {
    if (delimiter == '\t') {
      return "\\t";
    }
    return delimiter < ' ' ? "\\u%04x".formatted((int) delimiter) : String.valueOf(delimiter);
  }
}
