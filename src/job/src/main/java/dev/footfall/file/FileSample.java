package dev.footfall.file;

import dev.footfall.format.CsvDialect;
import dev.footfall.format.tree.Trees;
import dev.footfall.schema.Column;
import dev.footfall.value.ValueType;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Reads the start of a file of events for which no table has been declared yet. Each method opens
 * the file again, and reads only for as long as its caller asks for more.
 */
public record FileSample(InputFile file) {
  /** The kinds of file that Footfall reads. */
  public enum Kind {
    JSON,
    CSV,
    /** Parquet, or an Avro container file. */
    TYPED
  }

  /** The delimiters that Footfall detects in CSV files. */
  public static final List<Character> DELIMITERS = CsvLayout.DELIMITERS;

  public Kind kind() throws IOException {
    if (TypedFile.is(file)) {
      return Kind.TYPED;
    }
    List<String> lines = firstLines();
    long objects = lines.stream().filter(line -> line.strip().startsWith("{")).count();
    return 2 * objects > lines.size() || TextTables.isJson(file) ? Kind.JSON : Kind.CSV;
  }

  /** Returns the columns that the file's folders give it. */
  public Map<String, @Nullable String> partition() {
    return file.partition();
  }

  /** Returns the first few lines of a text file that are not blank. */
  public List<String> firstLines() throws IOException {
    try (Lines lines = new Lines(file)) {
      return lines.sample().stream()
          .filter(line -> !line.blank())
          .map(line -> Line.text(line.bytes()))
          .toList();
    }
  }

  /** Passes on the lines of a JSON Lines file, until {@code more} returns false. */
  public void readJson(Predicate<String> more) throws IOException {
    try (Lines lines = new Lines(file)) {
      JsonFile records = new JsonFile(lines, Map.of());
      Line line = records.nextLine();
      while (line != null && more.test(Line.text(line.bytes()))) {
        line = records.nextLine();
      }
    }
  }

  /**
   * Passes on the rows of a CSV file, with any title and header, until {@code more} returns false.
   * A row that cannot be split has no cells.
   */
  public void readCsv(CsvDialect dialect, Predicate<List<String>> more) throws IOException {
    try (Lines lines = new Lines(file)) {
      CsvRows rows = new CsvRows(lines, dialect, 0);
      CsvRows.Row row = rows.next();
      while (row != null && more.test(row.cells().stream().map(Line::text).toList())) {
        row = rows.next();
      }
    }
  }

  /**
   * Passes on the rows of a Parquet or Avro file as JSON objects, until {@code more} returns false.
   * Returns the file's columns.
   */
  public List<Column> readTyped(Predicate<String> more) throws IOException {
    try (TypedFile typed = TypedFile.open(file)) {
      List<Column> columns = typed.columns();
      TableRow row = typed.next();
      while (row != null && more.test(asJson(columns, row))) {
        row = typed.next();
      }
      return columns;
    }
  }

  /** Returns a type that holds what two files declare for one column, or throws if none does. */
  public static ValueType wider(String column, ValueType one, ValueType other) {
    ColumnTypeInference inference = new ColumnTypeInference(column);
    inference.declared(one);
    inference.declared(other);
    return inference.type();
  }

  private static String asJson(List<Column> columns, TableRow row) {
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    for (Column column : columns) {
      fields.put(column.name(), Trees.of(column.type(), row.cells().get(column.name())));
    }
    return Trees.json(fields);
  }
}
