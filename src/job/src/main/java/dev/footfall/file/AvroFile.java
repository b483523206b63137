package dev.footfall.file;

import dev.footfall.FootfallException;
import dev.footfall.event.BadRecord;
import dev.footfall.format.avro.AvroTypes;
import dev.footfall.format.tree.Coercion;
import dev.footfall.schema.Column;
import java.io.IOException;
import java.io.InputStream;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.avro.file.SeekableInput;
import org.apache.flink.core.fs.FSDataInputStream;
import org.jspecify.annotations.Nullable;

/** Reads the rows of one Avro container file. */
final class AvroFile implements TypedFile {
  private static final byte[] MAGIC = {'O', 'b', 'j', 1};

  private final InputFile file;
  private final AvroBlocks reader;
  private final List<Column> columns;
  private final boolean empty;
  private final Coercion coercion = new Coercion(ZoneOffset.UTC);
  private final Coercion exact = Coercion.keepingNumbers(ZoneOffset.UTC);
  private long rowsRead;

  AvroFile(InputFile file, boolean debezium) throws IOException {
    this.file = file;
    FSDataInputStream in = file.path().open();
    try {
      reader = guarded(() -> new AvroBlocks(new Input(in, file.size()), debezium));
      columns = AvroTypes.columns(reader.getSchema());
      empty = !hasNext();
    } catch (RuntimeException e) {
      in.close();
      throw e instanceof FootfallException
          ? e
          : new FootfallException("Cannot read " + file.path() + ": " + e.getMessage() + ".", e);
    }
  }

  static boolean is(InputFile file) throws IOException {
    try (InputStream in = file.path().open()) {
      return Arrays.equals(in.readNBytes(MAGIC.length), MAGIC);
    }
  }

  @Override
  public List<Column> columns() {
    return empty ? List.of() : columns;
  }

  @Override
  public @Nullable TableRow next() {
    return row(coercion);
  }

  @Override
  public @Nullable TableRow nextExact() {
    return row(exact);
  }

  @Override
  public @Nullable String unset(String path) {
    return AvroTypes.defaultAt(reader.getSchema(), path);
  }

  private @Nullable TableRow row(Coercion types) {
    if (!hasNext()) {
      return null;
    }
    Map<String, @Nullable Object> fields;
    try {
      fields = guarded(reader::nextRow);
    } catch (BadRecord e) {
      return TableRow.rejected(file.name() + ":" + ++rowsRead, e.rejection());
    }
    String location = file.name() + ":" + ++rowsRead;
    Map<String, @Nullable Object> cells = new LinkedHashMap<>();
    for (Column column : columns) {
      try {
        cells.put(column.name(), types.value(column.type(), fields.get(column.name())));
      } catch (BadRecord e) {
        return TableRow.rejected(location, e.in(column.name()).rejection());
      }
    }
    return new TableRow(location, cells, null);
  }

  @Override
  public long bytesRead() {
    return reader.previousSync();
  }

  @Override
  public void close() throws IOException {
    reader.close();
  }

  /** The library takes a block that is cut short for the end of the file. */
  private boolean hasNext() {
    return guarded(
        () -> {
          boolean more = reader.hasRow();
          if (!more && reader.previousSync() != file.size()) {
            throw new IOException("the last block is incomplete");
          }
          return more;
        });
  }

  /**
   * Turns any failure of the Avro library into a message for the user. It allocates a block of
   * whatever size the file states, so a damaged file can also make one allocation fail.
   */
  private <T> T guarded(Callable<T> step) {
    try {
      return step.call();
    } catch (BadRecord ofOneRow) {
      throw ofOneRow;
    } catch (Exception | NoClassDefFoundError | OutOfMemoryError | StackOverflowError e) {
      throw new FootfallException(
          "%s is cut short or damaged after row %s, or is compressed with other than deflate, Snappy, bzip2 or Zstandard: %s"
              .formatted(file.path(), rowsRead, e),
          e);
    }
  }

  private record Input(FSDataInputStream in, long length) implements SeekableInput {
    @Override
    public void seek(long position) throws IOException {
      in.seek(position);
    }

    @Override
    public long tell() throws IOException {
      return in.getPos();
    }

    @Override
    public int read(byte[] bytes, int offset, int count) throws IOException {
      return in.read(bytes, offset, count);
    }

    @Override
    public void close() throws IOException {
      in.close();
    }
  }
}
