package dev.footfall.file;

import dev.footfall.FootfallException;
import dev.footfall.schema.Column;
import dev.footfall.value.ValueText;
import dev.footfall.value.ValueType;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A file or folder whose columns are not declared anywhere, such as labels or the input of {@code
 * import}. Opening the table reads it once to infer the columns and their types, and each call of
 * {@link #forEach} reads it again.
 */
public final class InputTable {
  private final Path input;
  private final List<InputFile> files;
  private final Map<String, ColumnTypeInference> columns = new LinkedHashMap<>();

  private InputTable(Path input) {
    this.input = input;
    files = InputFile.list(input);
  }

  public static InputTable open(Path input) {
    InputTable table = new InputTable(input);
    for (InputFile file : table.files) {
      try {
        table.inferColumns(file);
      } catch (IOException e) {
        throw unreadable(file, e);
      }
    }
    if (table.columns.isEmpty()) {
      throw new FootfallException(
          input
              + " holds no rows that can be read. It must be Parquet, JSON Lines, or CSV with a header of two or more columns.");
    }
    return table;
  }

  public List<Column> columns() {
    return columns.entrySet().stream()
        .map(column -> new Column(column.getKey(), column.getValue().type()))
        .toList();
  }

  /**
   * If a column is a STRING although most of its cells are numbers, returns the file and line of
   * its first cell that is not a number.
   */
  public Optional<String> strayText(String column) {
    return Optional.ofNullable(columns.get(column)).flatMap(ColumnTypeInference::strayText);
  }

  /**
   * Finds the first of the named columns that the table has, and returns its name as the file
   * spells it. Letter case, spaces, hyphens and underscores are ignored. Throws if there is none.
   */
  public String require(String... names) {
    return Stream.of(names)
        .flatMap(
            name ->
                Stream.concat(
                    Stream.of(name).filter(columns::containsKey),
                    columns.keySet().stream()
                        .filter(own -> normalize(own).equals(normalize(name)))))
        .findFirst()
        .orElseThrow(
            () ->
                new FootfallException(
                    "%s has no column %s. It has: %s"
                        .formatted(input, names[0], String.join(", ", columns.keySet()))));
  }

  /**
   * Passes each row to the action. The cells are unconverted: {@link #value} converts a cell to its
   * column's type.
   */
  public void forEach(Consumer<TableRow> action) {
    for (InputFile file : files) {
      try {
        if (ParquetFile.is(file)) {
          try (ParquetFile parquet = new ParquetFile(file)) {
            for (TableRow row = parquet.next(); row != null; row = parquet.next()) {
              action.accept(row);
            }
          }
        } else if (TextTables.isJson(file)) {
          TextTables.readJson(file, action);
        } else {
          TextTables.readCsv(file, action);
        }
      } catch (IOException e) {
        throw unreadable(file, e);
      }
    }
  }

  /** A row's value for one of the {@link #columns}. */
  public static @Nullable Object value(Column column, TableRow row) {
    return ColumnTypeInference.convert(column.type(), row.cells().get(column.name()));
  }

  /**
   * Returns a cell's text. A whole number is written without a fraction, because pandas turns a
   * column of ids into floats if one id is missing.
   */
  public String text(String column, TableRow row) {
    Object cell = row.cells().get(column);
    if (cell instanceof Double number && Double.isFinite(number)) {
      return BigDecimal.valueOf(number).stripTrailingZeros().toPlainString();
    }
    String text = cell == null ? "" : ValueText.format(cell);
    return text.endsWith(".0") && inference(column).type().equals(ValueType.DOUBLE)
        ? text.substring(0, text.length() - 2)
        : text;
  }

  /**
   * Returns a cell's text, to be parsed as the given type instead of the column's inferred type.
   * The text is empty if the cell means NULL in that type.
   */
  public String text(String column, TableRow row, ValueType type) {
    String text = text(column, row);
    if (type.equals(ValueType.STRING)) {
      return text;
    }
    return ColumnTypeInference.MISSING.contains(text)
        ? ""
        : row.cells().get(column) instanceof TextTables.DecimalComma
            ? text.replace(',', '.')
            : text;
  }

  private void inferColumns(InputFile file) throws IOException {
    if (ParquetFile.is(file)) {
      try (ParquetFile parquet = new ParquetFile(file)) {
        parquet.columns().forEach(column -> inference(column.name()).declared(column.type()));
      }
    } else if (TextTables.isJson(file)) {
      TextTables.readJson(
          file,
          row -> row.cells().forEach((name, cell) -> inference(name).json(cell, row.location())));
    } else {
      TextTables.readCsv(
          file,
          row -> row.cells().forEach((name, cell) -> inference(name).csv(cell, row.location())));
    }
  }

  private ColumnTypeInference inference(String name) {
    return columns.computeIfAbsent(name, unused -> new ColumnTypeInference());
  }

  private static String normalize(String name) {
    return name.toLowerCase(Locale.ROOT).replaceAll("[-_ ]", "");
  }

  private static FootfallException unreadable(InputFile file, IOException cause) {
    return new FootfallException("Cannot read " + file.path() + ": " + cause, cause);
  }
}
