package dev.footfall.file;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.footfall.FootfallException;
import dev.footfall.schema.Column;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.convert.GroupRecordConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/**
 * Reads the rows of one Parquet file. Messages give a row's number, counted from 1, in place of a
 * line number.
 */
final class ParquetFile implements TypedFile {
  private static final byte[] MAGIC = "PAR1".getBytes(US_ASCII);

  private final InputFile file;
  private final ParquetFileReader reader;
  private final MessageType schema;
  private final List<ParquetField> fields;
  private @Nullable RecordReader<Group> rowGroup;
  private long leftInGroup;
  private final long rows;
  private long rowsRead;

  ParquetFile(InputFile file) {
    this.file = file;
    reader =
        guarded(
            () ->
                ParquetFileReader.open(
                    new ParquetInput(file),
                    ParquetReadOptions.builder(new PlainParquetConfiguration()).build()));
    rows = reader.getRecordCount();
    schema = reader.getFileMetaData().getSchema();
    fields = schema.getFields().stream().map(ParquetField::of).toList();
  }

  /**
   * Recognizes a Parquet file by its first bytes, because some writers give their files no
   * extension.
   */
  static boolean is(InputFile file) throws IOException {
    try (InputStream in = file.path().open()) {
      return Arrays.equals(in.readNBytes(MAGIC.length), MAGIC);
    }
  }

  @Override
  public List<Column> columns() {
    return rows == 0 ? List.of() : declared();
  }

  /** Returns the columns of the file's schema, even if it has no rows. */
  List<Column> declared() {
    return IntStream.range(0, fields.size())
        .mapToObj(i -> new Column(schema.getFieldName(i), fields.get(i).type()))
        .toList();
  }

  @Override
  public @Nullable TableRow next() {
    if (rowsRead == rows) {
      return null;
    }
    while (rowGroup == null || leftInGroup == 0) {
      PageReadStore pages = guarded(this::nextRowGroup);
      if (pages == null) {
        return null;
      }
      leftInGroup = pages.getRowCount();
      rowGroup =
          guarded(
              () ->
                  new ColumnIOFactory()
                      .getColumnIO(schema)
                      .getRecordReader(pages, new GroupRecordConverter(schema)));
    }
    leftInGroup--;
    Group row = guarded(rowGroup::read);
    Map<String, @Nullable Object> cells = new LinkedHashMap<>();
    for (int i = 0; i < fields.size(); i++) {
      cells.put(schema.getFieldName(i), fields.get(i).read(row, i));
    }
    return new TableRow(file.name() + ":" + ++rowsRead, cells, null);
  }

  /** Estimates the bytes read from the fraction of the rows that have been read. */
  @Override
  public long bytesRead() {
    return (long) ((double) file.size() * rowsRead / Math.max(1, rows));
  }

  @Override
  public void close() throws IOException {
    reader.close();
  }

  /**
   * Parquet keeps each codec in a static field, with the context class loader of its first use.
   * That must not be a job's loader, which Flink closes when the job ends.
   */
  private @Nullable PageReadStore nextRowGroup() throws IOException {
    Thread thread = Thread.currentThread();
    ClassLoader context = thread.getContextClassLoader();
    thread.setContextClassLoader(ParquetFileReader.class.getClassLoader());
    try {
      return reader.readNextRowGroup();
    } finally {
      thread.setContextClassLoader(context);
    }
  }

  /**
   * Runs a call of the Parquet library, and turns any failure into a message for the user. The
   * library reports a damaged file or a missing codec with exceptions of many kinds.
   */
  private <T> T guarded(Callable<T> step) {
    try {
      return step.call();
    } catch (Exception | NoClassDefFoundError e) {
      throw new FootfallException(
          "%s is cut short or damaged, or is compressed with other than Snappy, gzip or Zstandard: %s"
              .formatted(file.path(), e),
          e);
    }
  }
}
