package dev.footfall.file;

import dev.footfall.FootfallException;
import dev.footfall.schema.Column;
import dev.footfall.value.ValueJson;
import java.io.Closeable;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.io.FilenameUtils;
import org.apache.commons.lang3.EnumUtils;
import org.jspecify.annotations.Nullable;

/**
 * Writes rows to a Parquet, CSV or JSON Lines file, depending on the file's extension. The rows go
 * to a draft that {@link #commit} puts in place, so a failure never leaves a partial output.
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
    public static Kind of(Location file) {
      Kind kind =
          EnumUtils.getEnumIgnoreCase(Kind.class, FilenameUtils.getExtension(file.toString()));
      if (kind == null) {
        throw new FootfallException("The name " + file + " must end in .parquet, .csv or .jsonl.");
      }
      return kind;
    }
  }

  private final Location file;
  private final Path partial;
  private final Format format;
  private boolean closed;

  public OutputTable(Location file, List<Column> columns, CsvUse use) throws IOException {
    check(file);
    this.file = file;
    partial = file.draft();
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
  public static void check(Location file) {
    var unused = Kind.of(file);
    file.checkWritable();
  }

  /** Throws if {@link #write} would refuse the value. */
  public void checkCell(Column column, @Nullable Object value) {
    format.check(column, value);
  }

  public void write(@Nullable Object[] row) {
    try {
      format.write(row);
    } catch (IOException e) {
      throw unwritable(e);
    }
  }

  public void commit() {
    try {
      closed = true;
      format.close();
      file.replaceWith(partial);
    } catch (IOException e) {
      throw unwritable(e);
    }
  }

  @Override
  public void close() throws IOException {
    if (Files.deleteIfExists(partial) && !closed) {
      format.close();
    }
  }

  private FootfallException unwritable(IOException cause) {
    return new FootfallException("Cannot write " + file + ": " + cause.getMessage(), cause);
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
