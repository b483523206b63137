package dev.footfall.file;

import com.univocity.parsers.csv.CsvFormat;
import com.univocity.parsers.csv.CsvParser;
import com.univocity.parsers.csv.CsvParserSettings;
import dev.footfall.FootfallException;
import dev.footfall.event.BadRecord;
import dev.footfall.event.Excerpt;
import dev.footfall.event.text.EventOptions;
import dev.footfall.format.CsvDialect;
import dev.footfall.schema.EventTable;
import java.io.IOException;
import java.io.StringReader;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The delimiter and header of a CSV file of events, as detected from its first lines.
 *
 * @param header null if the file has no header
 * @param maxCells the number of cells in the header or, if there is none, in a typical row
 */
record CsvLayout(CsvDialect dialect, @Nullable CsvHeader header, int maxCells) {

  /**
   * Detects the layout without consuming any line. Throws if the table expects a header and no line
   * names all the declared columns.
   */
  static CsvLayout of(Lines lines, EventTable table) throws IOException {
    EventOptions options = new EventOptions(table);
    List<Line> sample = lines.sample();
    List<CsvDialect> dialects =
        options
            .delimiter()
            .map(Stream::of)
            .orElseGet(() -> delimiters(sample))
            .map(CsvDialect::new)
            .toList();
    CsvHeader closest = null;
    for (Line line : sample) {
      for (CsvDialect dialect : dialects) {
        CsvHeader header = new CsvHeader(line, cells(line, dialect));
        int missing = header.missing(table).size();
        if (missing == 0) {
          return new CsvLayout(dialect, header, header.cells().size());
        } else if (closest == null || missing < closest.missing(table).size()) {
          closest = header;
        }
      }
    }
    if (options.header() && closest != null) {
      throw lacksColumns(closest, table);
    }
    Comparator<CsvDialect> byFullRows =
        Comparator.comparingLong(dialect -> fullRows(sample, dialect, table));
    CsvDialect dialect = dialects.stream().max(byFullRows).orElseThrow();
    return new CsvLayout(dialect, null, usualWidth(sample, dialect, table));
  }

  /**
   * Returns the most common number of cells among the rows that have enough for every column. A tie
   * goes to the smaller number.
   */
  private static int usualWidth(List<Line> sample, CsvDialect dialect, EventTable table) {
    List<Integer> widths =
        sample.stream()
            .filter(line -> dialect.quotes(line.bytes(), false) == CsvDialect.Quotes.CLOSED)
            .map(line -> cells(line, dialect).size())
            .filter(width -> width >= table.fields().size())
            .toList();
    return widths.stream()
        .max(
            Comparator.<Integer>comparingInt(width -> Collections.frequency(widths, width))
                .thenComparing(Comparator.reverseOrder()))
        .orElse(CsvDialect.MAX_CELLS);
  }

  /**
   * Returns the delimiters to try: first the one that the parser detects, and then the others,
   * because a title or decimal commas can mislead the parser.
   */
  private static Stream<Character> delimiters(List<Line> sample) {
    CsvParserSettings settings = CsvDialect.settings();
    settings.setDelimiterDetectionEnabled(true, ',', ';', '\t', '|');
    CsvParser parser = new CsvParser(settings);
    parser.beginParsing(
        new StringReader(sample.stream().map(Line::bytes).collect(Collectors.joining("\n"))));
    CsvFormat detected = parser.getDetectedFormat();
    parser.stopParsing();
    List<Character> usual = List.of(',', ';', '\t', '|');
    return Stream.concat(Stream.ofNullable(detected).map(CsvFormat::getDelimiter), usual.stream())
        .filter(usual::contains)
        .distinct();
  }

  static List<String> cells(Line line, CsvDialect dialect) {
    try {
      return line.oversized() ? List.of() : dialect.split(line.bytes());
    } catch (BadRecord e) {
      // A line that cannot be split is not the header. It is rejected later, when the rows are
      // read.
      return List.of();
    }
  }

  private static long fullRows(List<Line> sample, CsvDialect dialect, EventTable table) {
    return sample.stream().filter(l -> cells(l, dialect).size() >= table.fields().size()).count();
  }

  private static FootfallException lacksColumns(CsvHeader closest, EventTable table) {
    List<String> missing = closest.missing(table);
    String advice =
        missing.size() == table.fields().size()
            ? "If the file has no header, set '"
                + EventOptions.HEADER
                + "' = 'false'; otherwise name"
            : "Name";
    return new FootfallException(
        "%s has no column %s; line %s reads: %s. %s a column's source with 'fields.<column>'."
            .formatted(
                closest.line().file(),
                String.join(", ", missing),
                closest.line().number(),
                Excerpt.of(Line.text(closest.line().bytes()), 300),
                advice));
  }
}
