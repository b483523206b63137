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
 * A CSV file's delimiter and header, as its first lines show them.
 *
 * @param mostCells the header's cells, or else those of a usual row
 */
record CsvLayout(CsvDialect dialect, @Nullable CsvHeader header, int mostCells) {

  /** Looks at the first lines and puts them back. Throws if a declared column is lacking. */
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
        int lacking = header.lacking(table).size();
        if (lacking == 0) {
          return new CsvLayout(dialect, header, header.cells().size());
        } else if (closest == null || lacking < closest.lacking(table).size()) {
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

  /** The commonest width of the full rows, or the least of those that tie. */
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
        .orElse(CsvDialect.MOST_CELLS);
  }

  /** The detected delimiter, and then the others: a title or decimal commas can mislead. */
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
      // Such a line is no header; it is rejected when the rows are read.
      return List.of();
    }
  }

  private static long fullRows(List<Line> sample, CsvDialect dialect, EventTable table) {
    return sample.stream().filter(l -> cells(l, dialect).size() >= table.fields().size()).count();
  }

  private static FootfallException lacksColumns(CsvHeader closest, EventTable table) {
    List<String> lacking = closest.lacking(table);
    String advice =
        lacking.size() == table.fields().size()
            ? "If the file has no header, set '"
                + EventOptions.HEADER
                + "' = 'false'; otherwise name"
            : "Name";
    return new FootfallException(
        "%s has no column %s; line %s reads: %s. %s a column's source with 'fields.<column>'."
            .formatted(
                closest.line().file(),
                String.join(", ", lacking),
                closest.line().number(),
                Excerpt.of(Line.text(closest.line().bytes()), 300),
                advice));
  }
}
