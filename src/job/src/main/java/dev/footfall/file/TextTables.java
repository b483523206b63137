package dev.footfall.file;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.footfall.FootfallException;
import dev.footfall.event.Rejection;
import dev.footfall.format.CsvDialect;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Reads the CSV and JSON Lines files of an {@link InputTable}, whose columns are not declared
 * anywhere.
 */
final class TextTables {
  private static final String NOT_UTF8 = "the text is not UTF-8; save it as UTF-8";
  private static final Pattern DECIMAL_COMMA = Pattern.compile("-?\\d+,\\d+(E[-+]?\\d+)?");
  private static final ObjectMapper JSON =
      new ObjectMapper().enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  /**
   * A cell such as {@code 0,5} in a file with semicolons as delimiters. It is read as a number if
   * the column's other cells are numbers, and otherwise as text.
   */
  record DecimalComma(String text) {
    double number() {
      return Double.parseDouble(text.replace(',', '.'));
    }

    @Override
    public String toString() {
      return text;
    }
  }

  private TextTables() {}

  /** Returns whether the file's first line looks like JSON. */
  static boolean isJson(InputFile file) throws IOException {
    try (Lines lines = new Lines(file.path(), file.name())) {
      return lines.sample().stream()
          .limit(1)
          .anyMatch(line -> line.bytes().strip().matches("(?s)\\{.*|\\[\\s*(\\{.*)?"));
    }
  }

  /** Reads a CSV file. Each cell is a String, a {@link DecimalComma}, or null if it is empty. */
  static void readCsv(InputFile file, Consumer<TableRow> out) throws IOException {
    try (Lines lines = new Lines(file.path(), file.name())) {
      CsvDialect dialect = dialect(lines.sample());
      CsvRows rows = new CsvRows(lines, dialect);
      List<String> header = null;
      List<String> names = List.of();
      for (CsvRows.Row row = rows.next(); row != null; row = rows.next()) {
        if (header != null && !row.cells().equals(header)) {
          out.accept(csvRow(row, names, dialect.delimiter() == ';'));
        } else if (header == null && filled(row.cells()) > 1) {
          // Above the header there may be a title, or Excel's sep= line.
          header = row.cells();
          names = names(new CsvHeader(row.line(), header));
        }
      }
    }
  }

  /**
   * Reads a JSON Lines file. Each cell is a Long, Double, Boolean, String or null. An object or an
   * array becomes its JSON text.
   */
  static void readJson(InputFile file, Consumer<TableRow> out) throws IOException {
    try (Lines lines = new Lines(file.path(), file.name())) {
      JsonFile records = new JsonFile(lines);
      for (Line line = records.nextLine(); line != null; line = records.nextLine()) {
        out.accept(jsonRow(line));
      }
    }
  }

  private static CsvDialect dialect(List<Line> sample) {
    return Stream.of(',', ';', '\t', '|')
        .map(CsvDialect::new)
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

  private static TableRow csvRow(CsvRows.Row row, List<String> names, boolean decimalCommas) {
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
      String text = Line.text(cells.get(i));
      values.put(
          names.get(i),
          text.isEmpty()
              ? null
              : decimalCommas && DECIMAL_COMMA.matcher(text).matches()
                  ? new DecimalComma(text)
                  : text);
    }
    return TableRow.of(row.line(), values);
  }

  private static TableRow jsonRow(Line line) {
    try {
      if (JSON.readTree(line.bytes().getBytes(ISO_8859_1)) instanceof ObjectNode object) {
        Map<String, @Nullable Object> cells = new LinkedHashMap<>();
        object.properties().forEach(field -> cells.put(field.getKey(), value(field.getValue())));
        return TableRow.of(line, cells);
      }
      return TableRow.faulty(line, "the line is not a JSON object");
    } catch (IOException e) {
      return TableRow.faulty(line, isUtf8(line) ? "the line is not valid JSON" : NOT_UTF8);
    }
  }

  private static @Nullable Object value(JsonNode node) {
    if (node.isIntegralNumber()) {
      return node.canConvertToLong() ? (Object) node.longValue() : node.asText();
    }
    return switch (node.getNodeType()) {
      case NULL -> null;
      case BOOLEAN -> node.booleanValue();
      case NUMBER -> node.doubleValue();
      case STRING -> node.textValue();
      default -> node.toString();
    };
  }

  private static boolean isUtf8(Line line) {
    byte[] bytes = line.bytes().getBytes(ISO_8859_1);
    return Arrays.equals(new String(bytes, UTF_8).getBytes(UTF_8), bytes);
  }
}
