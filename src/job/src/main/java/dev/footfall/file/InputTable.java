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

/** The rows of a file or folder. Opening it reads it once, to find its columns and their types. */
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
        table.survey(file);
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

  /** Where a column of numbers has the text that makes it a STRING. */
  public Optional<String> strayText(String column) {
    return Optional.ofNullable(columns.get(column)).flatMap(ColumnTypeInference::strayText);
  }

  /** The file's own spelling of the first of these columns that it has, in any letter case. */
  public String require(String... names) {
    return Stream.of(names)
        .flatMap(
            name ->
                Stream.concat(
                    Stream.of(name).filter(columns::containsKey),
                    columns.keySet().stream().filter(own -> plain(own).equals(plain(name)))))
        .findFirst()
        .orElseThrow(
            () ->
                new FootfallException(
                    "%s has no column %s. It has: %s"
                        .formatted(input, names[0], String.join(", ", columns.keySet()))));
  }

  /** Cells are as the file has them; {@link #value} gives them their column's type. */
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

  /** A cell's text, with a whole number that pandas has made a float spelled as one. */
  public String text(String column, TableRow row) {
    Object cell = row.cells().get(column);
    if (cell instanceof Double number && Double.isFinite(number)) {
      return BigDecimal.valueOf(number).stripTrailingZeros().toPlainString();
    }
    String text = cell == null ? "" : ValueText.format(cell);
    return text.endsWith(".0") && census(column).type().equals(ValueType.DOUBLE)
        ? text.substring(0, text.length() - 2)
        : text;
  }

  /**
   * A cell's text for reading as a type other than its column's; empty if it stands for NULL there.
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

  private void survey(InputFile file) throws IOException {
    if (ParquetFile.is(file)) {
      try (ParquetFile parquet = new ParquetFile(file)) {
        parquet.columns().forEach(column -> census(column.name()).declared(column.type()));
      }
    } else if (TextTables.isJson(file)) {
      TextTables.readJson(
          file, row -> row.cells().forEach((name, cell) -> census(name).json(cell, row.place())));
    } else {
      TextTables.readCsv(
          file, row -> row.cells().forEach((name, cell) -> census(name).csv(cell, row.place())));
    }
  }

  private ColumnTypeInference census(String name) {
    return columns.computeIfAbsent(name, unused -> new ColumnTypeInference());
  }

  private static String plain(String name) {
    return name.toLowerCase(Locale.ROOT).replaceAll("[-_ ]", "");
  }

  private static FootfallException unreadable(InputFile file, IOException cause) {
    return new FootfallException("Cannot read " + file.path() + ": " + cause, cause);
  }
}
