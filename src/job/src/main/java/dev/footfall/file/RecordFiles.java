package dev.footfall.file;

import dev.footfall.FootfallException;
import dev.footfall.event.RawRecord;
import dev.footfall.format.TextRows;
import dev.footfall.format.avro.AvroJsonRows;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.Metadata;
import java.io.EOFException;
import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import org.apache.commons.lang3.function.FailableBiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Iterates over the records of a file or folder of events. Every command that takes files of events
 * reads them through this class.
 *
 * <p>If the table's format is JSON or CSV, a text file must have that format, and the rows of a
 * Parquet or Avro file are converted to it. For a binary format, every kind of file is converted to
 * JSON. The records are {@link RawRecord#textRow text rows} wherever those differ from a
 * producer's. A row that cannot be read is returned as a record that is marked with the reason, and
 * a file that cannot be read causes a {@link FootfallException}.
 */
public final class RecordFiles implements Iterator<RawRecord>, AutoCloseable {

  private final List<InputFile> files;
  private final EventTable table;
  private final boolean textRows;

  /** Converts a dump in JSON for a keyed table in CSV. */
  private final @Nullable TreeAsCsv asCsv;

  private int index;
  private long finishedBytes;
  private @Nullable FileRecords current;
  private @Nullable RawRecord next;

  private RecordFiles(List<InputFile> files, EventTable table) {
    this.files = files;
    this.table = table;
    textRows = TextRows.differ(table);
    asCsv = table.format() == EventTable.Format.CSV ? new TreeAsCsv(TextRows.table(table)) : null;
  }

  public static RecordFiles open(Location fileOrFolder, EventTable table) {
    return new RecordFiles(InputFile.list(fileOrFolder), table);
  }

  public static RecordFiles open(InputFile file, EventTable table) {
    return new RecordFiles(List.of(file), table);
  }

  /**
   * Checks the input before any work starts. Throws if a file is missing, is JSON where the table
   * expects CSV or the reverse, or lacks a declared column. Only the start of each file is read,
   * except that JSON is read until every column has been seen.
   *
   * @return a warning for each column that no JSON record has
   */
  public static List<String> check(Location fileOrFolder, EventTable table) {
    MissingFields missing = new MissingFields(TextRows.table(table));
    openEach(
        fileOrFolder,
        table,
        (file, records) -> {
          if (records instanceof JsonFile json) {
            missing.read(json);
          } else if (records instanceof TypedEvents typed && !typed.columns().isEmpty()) {
            missing.read(file.name(), typed.columns());
          }
        });
    return missing.warnings(fileOrFolder);
  }

  /**
   * Throws if the quotes of a CSV file would hide some of its rows. Reading the records finds this
   * too, but too late for a command that cannot take back what it has done.
   */
  public static void checkQuotes(Location fileOrFolder, EventTable table) {
    openEach(
        fileOrFolder,
        table,
        (file, records) -> {
          if (records instanceof CsvFile csv) {
            csv.checkQuotes();
          }
        });
  }

  private static void openEach(
      Location fileOrFolder,
      EventTable table,
      FailableBiConsumer<InputFile, FileRecords, IOException> action) {
    for (InputFile file : InputFile.list(fileOrFolder)) {
      try (FileRecords records = start(file, table)) {
        action.accept(file, records);
      } catch (IOException e) {
        throw unreadable(file, e);
      }
    }
  }

  /**
   * Returns the table under which a file is read with no loss. For a text file, that is the given
   * table. For a Parquet or Avro file it is a JSON version of the table, which keeps undeclared
   * columns, and which has no time pattern that may leave out the seconds. Only a job that does not
   * pass the records through Kafka can use it.
   */
  public static EventTable losslessTable(InputFile file, EventTable table) throws IOException {
    return TypedFile.is(file) ? TypedEvents.losslessTable(file, table) : table;
  }

  @Override
  public boolean hasNext() {
    advance();
    return next != null;
  }

  @Override
  public RawRecord next() {
    advance();
    RawRecord record = next;
    if (record == null) {
      throw new NoSuchElementException();
    }
    next = null;
    return textRows ? record.asTextRow() : record;
  }

  /** Returns how many bytes on disk have been read, out of {@link #totalBytes}. */
  public long bytesRead() {
    try {
      return finishedBytes + (current == null ? 0 : current.bytesRead());
    } catch (IOException e) {
      throw unreadable(files.get(index), e);
    }
  }

  public long totalBytes() {
    return files.stream().mapToLong(InputFile::size).sum();
  }

  @Override
  public void close() {
    try {
      closeCurrent();
    } catch (IOException e) {
      throw unreadable(files.get(index), e);
    }
  }

  private void advance() {
    try {
      while (next == null && index < files.size()) {
        if (current == null) {
          current = start(files.get(index), table);
        }
        next = current.next();
        if (next != null && asCsv != null && current instanceof JsonFile) {
          next = asCsv.record(next);
        } else if (next == null) {
          closeCurrent();
          finishedBytes += files.get(index++).size();
        }
      }
    } catch (IOException e) {
      throw unreadable(files.get(index), e);
    }
  }

  private static FileRecords start(InputFile file, EventTable table) throws IOException {
    EventTable text = TextRows.table(table);
    Map<String, @Nullable String> defaults = file.partition();
    // Only a dump of a topic has the records' positions, so any file may lack them.
    table.fields().stream()
        .filter(field -> Metadata.isPosition(field.source()))
        .forEach(field -> defaults.putIfAbsent(field.name(), null));
    if (TypedFile.is(file)) {
      return new TypedEvents(file, text, defaults);
    }
    Lines lines = new Lines(file);
    try {
      EventTable.Format kind = WrongFormat.kindOf(lines.sample(), table);
      // A binary format's schema may want a column that the table does not declare.
      if (!table.format().binary()) {
        defaults
            .keySet()
            .removeIf(
                name -> text.fields().stream().noneMatch(it -> it.source().equalsIgnoreCase(name)));
      }
      boolean avro =
          table.format() == EventTable.Format.AVRO
              || table.format() == EventTable.Format.AVRO_CONFLUENT;
      return kind == EventTable.Format.JSON
          ? new JsonFile(lines, defaults, avro ? new AvroJsonRows(text) : null)
          : new CsvFile(lines, text, defaults);
    } catch (IOException | RuntimeException e) {
      lines.close();
      throw e;
    }
  }

  private void closeCurrent() throws IOException {
    if (current != null) {
      current.close();
      current = null;
    }
  }

  private static FootfallException unreadable(InputFile file, IOException e) {
    String cause = e instanceof EOFException ? "the compressed file is cut short" : e.toString();
    return new FootfallException("Cannot read " + file.path() + ": " + cause + ".", e);
  }
}
