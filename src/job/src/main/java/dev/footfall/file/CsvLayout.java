package dev.footfall.file;

import com.univocity.parsers.csv.CsvFormat;
import com.univocity.parsers.csv.CsvParser;
import com.univocity.parsers.csv.CsvParserSettings;
import dev.footfall.FootfallException;
import dev.footfall.event.Excerpt;
import dev.footfall.event.text.CsvOptions;
import dev.footfall.format.CsvDialect;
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
  /** The delimiters that need no option. The last is Hive's. */
  static final List<Character> DELIMITERS = List.of(',', ';', '\t', '|', '\1');

  /**
   * Detects the layout without consuming any line. Throws if the options expect a header and no
   * line names all the sources.
   *
   * @param sources the fields that the file must have
   */
  static CsvLayout of(Lines lines, CsvOptions options, List<String> sources) throws IOException {
    List<Line> sample = lines.sample();
    List<CsvDialect> dialects =
        options
            .delimiter()
            .map(Stream::of)
            .orElseGet(() -> delimiters(sample))
            .map(delimiter -> new CsvDialect(delimiter, options))
            .toList();
    CsvHeader closest = null;
    for (int i = 0; i < sample.size(); i++) {
      for (CsvDialect dialect : dialects) {
        Line line = firstRow(sample.subList(i, sample.size()), dialect);
        CsvHeader header = new CsvHeader(line, cells(line, dialect));
        int missing = header.missing(sources).size();
        if (missing == 0) {
          return new CsvLayout(dialect, header, header.cells().size());
        } else if (closest == null || missing < closest.missing(sources).size()) {
          closest = header;
        }
      }
    }
    if (options.header() && closest != null) {
      throw lacksColumns(closest, sources);
    }
    Comparator<CsvDialect> byFullRows =
        Comparator.comparingInt(dialect -> fullWidths(sample, dialect, sources).size());
    CsvDialect dialect = dialects.stream().max(byFullRows).orElseThrow();
    return new CsvLayout(dialect, null, mostCommon(fullWidths(sample, dialect, sources)));
  }

  /** Joins the lines of a row that has a line break in a quoted cell, as a header may have. */
  private static Line firstRow(List<Line> lines, CsvDialect dialect) {
    Line row = lines.get(0);
    CsvDialect.Quotes quotes = dialect.quotes(row.bytes(), false);
    for (int i = 1; i < lines.size() && quotes == CsvDialect.Quotes.OPEN; i++) {
      row = row.with(row.bytes() + "\n" + lines.get(i).bytes());
      quotes = dialect.quotes(lines.get(i).bytes(), true);
    }
    return quotes == CsvDialect.Quotes.CLOSED ? row : lines.get(0);
  }

  /** Returns no cells for a line that cannot be split. It is rejected when the rows are read. */
  static List<String> cells(Line line, CsvDialect dialect) {
    return line.oversized() ? List.of() : dialect.trySplit(line.bytes());
  }

  /** Returns the number of cells in each row that has enough for every source. */
  private static List<Integer> fullWidths(
      List<Line> sample, CsvDialect dialect, List<String> sources) {
    return sample.stream()
        .map(line -> cells(line, dialect).size())
        .filter(width -> width >= sources.size())
        .toList();
  }

  /** A tie goes to the smaller width. */
  private static int mostCommon(List<Integer> widths) {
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
    CsvParserSettings settings = new CsvParserSettings();
    settings.getFormat().setLineSeparator("\n");
    settings.setCommentProcessingEnabled(false);
    settings.setReadInputOnSeparateThread(false);
    settings.setDelimiterDetectionEnabled(true, ',', ';', '\t', '|');
    CsvParser parser = new CsvParser(settings);
    parser.beginParsing(
        new StringReader(sample.stream().map(Line::bytes).collect(Collectors.joining("\n"))));
    CsvFormat detected = parser.getDetectedFormat();
    parser.stopParsing();
    boolean fromHive =
        sample.stream().allMatch(line -> line.blank() || line.bytes().contains("\1"));
    return Stream.concat(
            fromHive ? Stream.of('\1') : Stream.ofNullable(detected).map(CsvFormat::getDelimiter),
            DELIMITERS.stream())
        .filter(DELIMITERS::contains)
        .distinct();
  }

  private static FootfallException lacksColumns(CsvHeader closest, List<String> sources) {
    List<String> missing = closest.missing(sources);
    String advice =
        missing.size() == sources.size()
            ? "If the file has no header, set '" + CsvOptions.HEADER + "' = 'false'; otherwise name"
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
