package dev.footfall.file;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.footfall.FootfallException;
import dev.footfall.event.Limits;
import dev.footfall.event.Rejection;
import dev.footfall.event.text.CsvOptions;
import dev.footfall.format.CsvDialect;
import dev.footfall.format.DottedThousands;
import dev.footfall.format.JsonSyntax;
import dev.footfall.value.ValueJson;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Reads the CSV and JSON Lines files of an {@link InputTable}, whose columns are not declared
 * anywhere.
 */
final class TextTables {
  private static final String NOT_UTF8 = "the text is not UTF-8; save it as UTF-8";
  private static final String NOT_JSON = "the line is not valid JSON";
  private static final Pattern DECIMAL_COMMA = Pattern.compile("-?\\d+,\\d+(E[-+]?\\d+)?");

  /**
   * A cell such as {@code 0,5} in a file with semicolons as delimiters. It is read as a number if
   * the column's other cells are numbers, and otherwise as text.
   */
  record DecimalComma(String text) {
    @Override
    public String toString() {
      return text;
    }
  }

  /** A cell such as {@code 1.200} in a file with semicolons, where a point may mark thousands. */
  record Dotted(String text) {
    @Override
    public String toString() {
      return text;
    }
  }

  private TextTables() {}

  /** Returns whether the file's first line looks like JSON. */
  static boolean isJson(InputFile file) throws IOException {
    try (Lines lines = new Lines(file)) {
      return lines.sample().stream()
          .limit(1)
          .anyMatch(line -> line.bytes().strip().matches("(?s)\\{.*|\\[\\s*(\\{.*)?"));
    }
  }

  /** Reads a CSV file. Each cell is a String, a {@link DecimalComma}, a {@link Dotted} or null. */
  static void readCsv(InputFile file, CsvOptions options, int leastColumns, Consumer<TableRow> out)
      throws IOException {
    try (Lines lines = new Lines(file)) {
      CsvDialect dialect = dialect(lines.sample(), options);
      CsvRows rows = new CsvRows(lines, dialect, 0);
      List<String> header = null;
      List<String> names = List.of();
      for (CsvRows.Row row = rows.next(); row != null; row = rows.next()) {
        if (header != null && !row.cells().equals(header)) {
          out.accept(csvRow(row, names, dialect));
        } else if (header == null && filled(row.cells()) >= leastColumns) {
          // Above the header there may be a title, or Excel's sep= line.
          header = row.cells();
          rows = new CsvRows(lines, dialect, header.size());
          names = names(new CsvHeader(row.line(), header));
        }
      }
    }
  }

  /** Reads a JSON Lines file. Each cell is a String, a {@link JsonText} or null. */
  static void readJson(InputFile file, Consumer<TableRow> out) throws IOException {
    try (Lines lines = new Lines(file)) {
      JsonFile records = new JsonFile(lines, Map.of());
      for (Line line = records.nextLine(); line != null; line = records.nextLine()) {
        out.accept(jsonRow(line));
      }
    }
  }

  private static CsvDialect dialect(List<Line> sample, CsvOptions options) {
    return options.delimiter().map(List::of).orElse(CsvLayout.DELIMITERS).stream()
        .map(delimiter -> new CsvDialect(delimiter, options))
        .max(
            Comparator.comparingLong(
                dialect ->
                    sample.stream()
                        .limit(3)
                        .filter(line -> !line.oversized() && !line.blank())
                        .mapToLong(line -> filled(CsvLayout.cells(line, dialect)))
                        .filter(cells -> cells > 1)
                        .limit(1)
                        .sum()))
        .orElseThrow();
  }

  private static long filled(List<String> cells) {
    return cells.stream().filter(cell -> !cell.isEmpty()).count();
  }

  private static List<String> names(CsvHeader header) {
    List<String> names = new ArrayList<>();
    String location = header.line().file() + ":" + header.line().number();
    if (!isUtf8(header.line())) {
      throw new FootfallException(location + ": " + NOT_UTF8 + ".");
    }
    for (String cell : header.cells().subList(0, header.width())) {
      String name =
          cell.isBlank()
              ? "column_" + (names.size() + 1)
              : StringUtils.normalizeSpace(Line.text(cell));
      if (names.contains(name)) {
        throw new FootfallException(
            "%s names the column %s more than once. Rename all but one.".formatted(location, name));
      }
      names.add(name);
    }
    return names;
  }

  private static TableRow csvRow(CsvRows.Row row, List<String> names, CsvDialect dialect) {
    List<String> cells = row.cells();
    Rejection fault = row.fault();
    if (fault != null || !isUtf8(row.line())) {
      return TableRow.faulty(row.line(), fault == null ? NOT_UTF8 : fault.detail());
    } else if (cells.size() < names.size()
        || filled(cells.subList(names.size(), cells.size())) > 0) {
      return TableRow.faulty(
          row.line(),
          "the row has %d cells, and the header %d".formatted(cells.size(), names.size()));
    }
    Map<String, @Nullable Object> values = new LinkedHashMap<>();
    for (int i = 0; i < names.size(); i++) {
      values.put(names.get(i), csvCell(Line.text(cells.get(i)), dialect));
    }
    return TableRow.of(row.line(), values);
  }

  private static @Nullable Object csvCell(String text, CsvDialect dialect) {
    if (text.isEmpty() || text.equals(dialect.options().nullLiteral())) {
      return null;
    } else if (dialect.delimiter() != ';') {
      return text;
    } else if (DECIMAL_COMMA.matcher(text).matches()) {
      return new DecimalComma(text);
    }
    return DottedThousands.isAmbiguous(text) ? new Dotted(text) : text;
  }

  private static TableRow jsonRow(Line line) {
    if (line.oversized() || !isUtf8(line)) {
      return TableRow.faulty(line, line.oversized() ? Limits.OVERSIZED.detail() : NOT_UTF8);
    }
    String text = JsonSyntax.standard(Line.text(line.bytes()));
    try (JsonParser parser = ValueJson.JSON.createParser(text)) {
      if (parser.nextToken() != JsonToken.START_OBJECT) {
        return TableRow.faulty(line, "the line is not a JSON object");
      }
      Map<String, @Nullable Object> cells = new LinkedHashMap<>();
      for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
        cells.put(name, nextCell(parser, text));
      }
      return parser.nextToken() == null
          ? TableRow.of(line, cells)
          : TableRow.faulty(line, NOT_JSON);
    } catch (IOException e) {
      return TableRow.faulty(line, NOT_JSON);
    }
  }

  private static @Nullable Object nextCell(JsonParser parser, String line) throws IOException {
    JsonToken token = parser.nextToken();
    if (token.isStructStart()) {
      int start = (int) parser.currentTokenLocation().getCharOffset();
      parser.skipChildren();
      return new JsonText(line.substring(start, (int) parser.currentLocation().getCharOffset()));
    }
    return switch (token) {
      case VALUE_NULL -> null;
      case VALUE_STRING -> parser.getText();
      default -> new JsonText(parser.getText());
    };
  }

  private static boolean isUtf8(Line line) {
    byte[] bytes = line.bytes().getBytes(ISO_8859_1);
    return Arrays.equals(new String(bytes, UTF_8).getBytes(UTF_8), bytes);
  }
}
