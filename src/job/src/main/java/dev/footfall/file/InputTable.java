package dev.footfall.file;

import dev.footfall.FootfallException;
import dev.footfall.event.text.CsvOptions;
import dev.footfall.event.text.Numbers;
import dev.footfall.schema.Column;
import dev.footfall.value.ValueText;
import dev.footfall.value.ValueType;
import java.io.IOException;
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
  private final Location input;
  private final CsvOptions options;
  private final List<InputFile> files;
  private final Map<String, ColumnTypeInference> columns = new LinkedHashMap<>();

  /** The fewest columns that the header of a CSV file has. A line with fewer is a title. */
  private final int leastColumns;

  private InputTable(Location input, CsvOptions options, int leastColumns) {
    this.leastColumns = leastColumns;
    this.input = input;
    this.options = options;
    files = InputFile.list(input);
  }

  public static InputTable open(Location input, CsvOptions options) {
    return infer(input, options, 2).orElseThrow(() -> empty(input, " of two or more columns"));
  }

  /** Like {@link #open}, but a Parquet file with no rows gives a table with its columns. */
  public static InputTable openEvenIfEmpty(Location input, CsvOptions options) {
    return infer(input, options, 2).orElseGet(() -> ofParquetSchema(input, options));
  }

  private static InputTable ofParquetSchema(Location input, CsvOptions options) {
    InputTable table = new InputTable(input, options, 2);
    for (InputFile file : table.files) {
      try {
        if (ParquetFile.is(file)) {
          try (ParquetFile parquet = new ParquetFile(file)) {
            parquet.declared().forEach(each -> table.inference(each.name()).declared(each.type()));
          }
        }
      } catch (IOException e) {
        throw unreadable(file, e);
      }
    }
    if (table.columns.isEmpty()) {
      throw empty(input, " of two or more columns");
    }
    return table;
  }

  /** Like {@link #open}, for an input that may be CSV with one column, such as a list of ids. */
  public static InputTable openList(Location input, CsvOptions options) {
    return infer(input, options, 2)
        .or(() -> infer(input, options, 1))
        .orElseThrow(() -> empty(input, ""));
  }

  private static Optional<InputTable> infer(Location input, CsvOptions options, int leastColumns) {
    InputTable table = new InputTable(input, options, leastColumns);
    for (InputFile file : table.files) {
      try {
        table.inferColumns(file);
      } catch (IOException e) {
        throw unreadable(file, e);
      }
    }
    return table.columns.isEmpty() ? Optional.empty() : Optional.of(table);
  }

  private static FootfallException empty(Location input, String header) {
    return new FootfallException(
        "%s holds no rows that can be read. It must be Parquet, Avro, JSON Lines, or CSV with a header%s."
            .formatted(input, header));
  }

  public List<Column> columns() {
    return columns.entrySet().stream()
        .map(column -> new Column(column.getKey(), column.getValue().type()))
        .toList();
  }

  /** Returns the columns with the types in which {@link #copy} gives their cells. */
  public List<Column> copiedColumns(OutputTable.Kind output) {
    return columns.entrySet().stream()
        .map(
            column ->
                new Column(
                    column.getKey(),
                    output == OutputTable.Kind.CSV && column.getValue().isFromText()
                        ? ValueType.STRING
                        : column.getValue().losslessType()))
        .toList();
  }

  /**
   * Returns a cell of one of the {@link #copiedColumns}, as near as the output can to how it came.
   */
  public static @Nullable Object copy(Column column, TableRow row, OutputTable.Kind output) {
    Object cell = row.cells().get(column.name());
    return cell instanceof JsonText && output == OutputTable.Kind.JSONL
        ? cell
        : ColumnTypeInference.convert(column.type(), cell);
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
        .flatMap(name -> find(name).stream())
        .findFirst()
        .orElseThrow(
            () ->
                new FootfallException(
                    "%s has no column %s. It has: %s"
                        .formatted(input, names[0], String.join(", ", columns.keySet()))));
  }

  /** Like {@link #require}, for a column that the table may lack. */
  public Optional<String> find(String name) {
    return columns.containsKey(name)
        ? Optional.of(name)
        : columns.keySet().stream()
            .filter(own -> normalize(own).equals(normalize(name)))
            .findFirst();
  }

  /**
   * Passes each row to the action. The cells are unconverted: {@link #value} converts a cell to its
   * column's type.
   */
  public void forEach(Consumer<TableRow> out) {
    for (InputFile file : files) {
      Map<String, @Nullable String> partition = file.partition();
      Consumer<TableRow> action = row -> out.accept(row.orElse(partition));
      try {
        if (TypedFile.is(file)) {
          try (TypedFile typed = TypedFile.open(file)) {
            for (TableRow row = typed.next(); row != null; row = typed.next()) {
              action.accept(row);
            }
          }
        } else if (TextTables.isJson(file)) {
          TextTables.readJson(file, action);
        } else {
          TextTables.readCsv(file, options, leastColumns, action);
        }
      } catch (IOException e) {
        throw unreadable(file, e);
      }
    }
  }

  /** A row's value for one of the {@link #columns}. NaN is NULL. */
  public static @Nullable Object value(Column column, TableRow row) {
    Object cell = row.cells().get(column.name());
    return isNaN(cell) ? null : ColumnTypeInference.convert(column.type(), cell);
  }

  /**
   * Returns a cell's text, as a STRING column of an event table would read it. The text is empty if
   * the cell is NULL.
   */
  public static String text(String column, TableRow row) {
    Object cell = row.cells().get(column);
    String text = cell == null || isNaN(cell) ? "" : ValueText.format(cell);
    return cell instanceof Number || cell instanceof JsonText ? Numbers.asText(text) : text;
  }

  /**
   * Returns a cell's text, to be parsed as the given type instead of the column's inferred type.
   * The text is empty if the cell means NULL in that type.
   */
  public static String text(String column, TableRow row, ValueType type) {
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

  /** Returns the type that is inferred for a column. */
  ValueType type(String column) {
    return inference(column).type();
  }

  /** Whether a column of a CSV file has whole numbers, of which some are written like 7.0. */
  boolean isFloatSpelled(String column) {
    return inference(column).isFloatSpelled();
  }

  private static boolean isNaN(@Nullable Object cell) {
    return cell instanceof Number number && Double.isNaN(number.doubleValue());
  }

  private void inferColumns(InputFile file) throws IOException {
    Map<String, @Nullable String> partition = file.partition();
    if (TypedFile.is(file)) {
      try (TypedFile typed = TypedFile.open(file)) {
        for (Column column : typed.columns()) {
          inference(column.name()).declared(column.type());
          partition.remove(column.name());
        }
      }
    } else if (TextTables.isJson(file)) {
      TextTables.readJson(
          file,
          row -> row.cells().forEach((name, cell) -> inference(name).json(cell, row.location())));
    } else {
      TextTables.readCsv(
          file,
          options,
          leastColumns,
          row -> row.cells().forEach((name, cell) -> inference(name).csv(cell, row.location())));
    }
    partition.forEach((name, cell) -> inference(name).csv(cell, file.name()));
  }

  private ColumnTypeInference inference(String name) {
    return columns.computeIfAbsent(name, ColumnTypeInference::new);
  }

  private static String normalize(String name) {
    return name.toLowerCase(Locale.ROOT).replaceAll("[-_ ]", "");
  }

  private static FootfallException unreadable(InputFile file, IOException cause) {
    return new FootfallException("Cannot read " + file.path() + ": " + cause, cause);
  }
}
