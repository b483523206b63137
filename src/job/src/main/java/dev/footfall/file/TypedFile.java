package dev.footfall.file;

import dev.footfall.schema.Column;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a file that has its own schema: a Parquet file or an Avro container file. */
interface TypedFile extends Closeable {
  static boolean is(InputFile file) throws IOException {
    return ParquetFile.is(file) || AvroFile.is(file);
  }

  static TypedFile open(InputFile file) throws IOException {
    return open(file, false);
  }

  /** Opens a file whose Avro schema may name Debezium's types. */
  static TypedFile open(InputFile file, boolean debezium) throws IOException {
    return ParquetFile.is(file) ? new ParquetFile(file) : new AvroFile(file, debezium);
  }

  /** Returns no columns for a file with no rows, because its writer could only guess them. */
  List<Column> columns();

  /** Returns the next row, or null at the end. Its number, from 1, stands in for a line number. */
  @Nullable TableRow next();

  /** Like {@link #next}, but a number keeps its own type where its column's would round it. */
  default @Nullable TableRow nextExact() {
    return next();
  }

  /** Returns the text that the field at a path has if its writer does not set it, or else null. */
  default @Nullable String unset(String path) {
    return null;
  }

  /** Returns roughly how many of the file's bytes have been read. */
  long bytesRead();
}
