package dev.footfall.file;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.footfall.FootfallException;
import dev.footfall.schema.Column;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.convert.GroupRecordConverter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.ColumnIOFactory;
import org.apache.parquet.io.LocalInputFile;
import org.apache.parquet.io.RecordReader;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/** Reads one Parquet file. A row's line is its number, from 1. */
public final class ParquetFile {
  private static final byte[] MAGIC = "PAR1".getBytes(US_ASCII);

  private final InputFile file;

  public ParquetFile(InputFile file) {
    this.file = file;
  }

  /** By its content, since some writers give their files no extension. */
  public static boolean is(InputFile file) throws IOException {
    try (InputStream in = Files.newInputStream(file.path())) {
      return Arrays.equals(in.readNBytes(MAGIC.length), MAGIC);
    }
  }

  public List<Column> columns() throws IOException {
    try (ParquetFileReader reader = open()) {
      return reader.getFileMetaData().getSchema().getFields().stream()
          .map(field -> new Column(field.getName(), ParquetField.of(field).type()))
          .toList();
    }
  }

  public void read(Consumer<TableRow> out) throws IOException {
    try (ParquetFileReader reader = open()) {
      MessageType schema = reader.getFileMetaData().getSchema();
      List<ParquetField> fields = schema.getFields().stream().map(ParquetField::of).toList();
      long number = 0;
      for (PageReadStore pages = guarded(reader::readNextRowGroup);
          pages != null;
          pages = guarded(reader::readNextRowGroup)) {
        PageReadStore group = pages;
        RecordReader<Group> rows =
            guarded(
                () ->
                    new ColumnIOFactory()
                        .getColumnIO(schema)
                        .getRecordReader(group, new GroupRecordConverter(schema)));
        for (long left = pages.getRowCount(); left > 0; left--) {
          Group row = guarded(rows::read);
          Map<String, @Nullable Object> cells = new LinkedHashMap<>();
          for (int i = 0; i < fields.size(); i++) {
            cells.put(schema.getFieldName(i), fields.get(i).read(row, i));
          }
          out.accept(new TableRow(file.name() + ":" + ++number, cells, null));
        }
      }
    }
  }

  private ParquetFileReader open() {
    return guarded(
        () ->
            ParquetFileReader.open(
                new LocalInputFile(file.path()),
                ParquetReadOptions.builder(new PlainParquetConfiguration()).build()));
  }

  /** The library reports damage, and a codec that it lacks, with exceptions of every kind. */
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
