package dev.footfall.file;

import dev.footfall.FootfallException;
import dev.footfall.schema.Column;
import dev.footfall.value.ValueJson;
import java.io.Closeable;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import org.apache.commons.io.FilenameUtils;
import org.apache.commons.lang3.EnumUtils;
import org.jspecify.annotations.Nullable;

/**
 * Writes rows to a Parquet, CSV or JSON Lines file, depending on the file's extension. The rows go
 * to a hidden file that {@link #commit} renames, so a failure never leaves a partial output.
 */
public final class OutputTable implements AutoCloseable {
  /** One format's writer. */
  interface Format extends Closeable {
    void write(@Nullable Object[] row) throws IOException;

    default void check(Column column, @Nullable Object value) {}
  }

  /** The format of an output file. */
  public enum Kind {
    PARQUET,
    CSV,
    JSONL;

    /** Returns the format that the file's extension names, or throws. */
    public static Kind of(Path file) {
      Kind kind =
          EnumUtils.getEnumIgnoreCase(Kind.class, FilenameUtils.getExtension(file.toString()));
      if (kind == null) {
        throw new FootfallException("The name " + file + " must end in .parquet, .csv or .jsonl.");
      }
      return kind;
    }
  }

  private final Path file;
  private final Path partial;
  private final Format format;

  public OutputTable(Path file, List<Column> columns, CsvUse use) throws IOException {
    check(file);
    this.file = file;
    partial = file.resolveSibling("." + file.getFileName() + "." + ProcessHandle.current().pid());
    partial.toFile().deleteOnExit();
    format =
        switch (Kind.of(file)) {
          case PARQUET -> new ParquetOutput(partial, columns);
          case CSV -> new CsvOutput(partial, columns, use);
          case JSONL -> new JsonOutput(Files.newBufferedWriter(partial), columns);
        };
  }

  /**
   * Throws if the file could not be written, so that a command can fail before it does any work.
   */
  public static void check(Path file) {
    var unused = Kind.of(file);
    Path folder = file.toAbsolutePath().getParent();
    if (Files.isDirectory(file) || folder == null || !Files.isWritable(folder)) {
      throw new FootfallException(
          "Cannot write the file " + file + ": its folder must exist and be writable.");
    }
  }

  /** Throws if {@link #write} would refuse the value. */
  public void checkCell(Column column, @Nullable Object value) {
    format.check(column, value);
  }

  public void write(@Nullable Object[] row) {
    try {
      format.write(row);
    } catch (IOException e) {
      throw new FootfallException("Cannot write " + file + ": " + e.getMessage(), e);
    }
  }

  public void commit() throws IOException {
    format.close();
    Files.move(partial, file, StandardCopyOption.REPLACE_EXISTING);
  }

  @Override
  public void close() throws IOException {
    if (Files.deleteIfExists(partial)) {
      format.close();
    }
  }

  private record JsonOutput(Writer out, List<Column> columns) implements Format {
    @Override
    public void write(@Nullable Object[] row) throws IOException {
      out.append(
              ValueJson.object(
                  json -> {
                    for (int i = 0; i < row.length; i++) {
                      json.writeFieldName(columns.get(i).name());
                      if (row[i] instanceof JsonText copied) {
                        json.writeRawValue(copied.text());
                      } else {
                        ValueJson.write(json, columns.get(i).type(), row[i]);
                      }
                    }
                  }))
          .append('\n');
    }

    @Override
    public void close() throws IOException {
      out.close();
    }
  }
}
