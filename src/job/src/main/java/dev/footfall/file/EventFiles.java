package dev.footfall.file;

import dev.footfall.FootfallException;
import dev.footfall.event.RawRecord;
import dev.footfall.schema.EventTable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import org.jspecify.annotations.Nullable;

/**
 * The records of a file or folder in the form they have on Kafka, read one at a time. A row that
 * cannot be read comes marked with its fault; a file that cannot be read is a {@link
 * FootfallException}.
 */
public final class EventFiles implements Iterator<RawRecord>, AutoCloseable {
  private record Open(Lines lines, FileRecords records) {}

  private final List<InputFile> files;
  private final EventTable table;
  private int index;
  private long finishedBytes;
  private @Nullable Open current;
  private @Nullable RawRecord next;

  private EventFiles(List<InputFile> files, EventTable table) {
    this.files = files;
    this.table = table;
  }

  public static EventFiles open(Path fileOrFolder, EventTable table) {
    return new EventFiles(InputFile.list(fileOrFolder), table);
  }

  public static EventFiles open(InputFile file, EventTable table) {
    return new EventFiles(List.of(file), table);
  }

  /**
   * Throws if a file is missing, is in the other format or lacks a declared column. It reads the
   * start of every file, and JSON until it has met every column.
   *
   * @return warnings of columns that no JSON record has
   */
  public static List<String> check(Path fileOrFolder, EventTable table) {
    return check(fileOrFolder, InputFile.list(fileOrFolder), table);
  }

  /** The same for some of its files. */
  public static List<String> check(Path fileOrFolder, List<InputFile> files, EventTable table) {
    MissingFields census = new MissingFields(table);
    for (InputFile file : files) {
      try (EventFiles one = new EventFiles(List.of(file), table)) {
        one.advance();
        if (table.format() == EventTable.Format.JSON) {
          census.read(one);
        }
      }
    }
    return census.warnings(fileOrFolder);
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
    return record;
  }

  /** How much has been read, in bytes on disk. */
  public long bytesRead() {
    try {
      return finishedBytes + (current == null ? 0 : current.lines().bytesRead());
    } catch (IOException e) {
      throw unreadable(e);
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
      throw unreadable(e);
    }
  }

  private void advance() {
    try {
      while (next == null && index < files.size()) {
        if (current == null) {
          current = start(files.get(index));
        }
        next = current.records().next();
        if (next == null) {
          closeCurrent();
          finishedBytes += files.get(index++).size();
        }
      }
    } catch (IOException e) {
      throw unreadable(e);
    }
  }

  private Open start(InputFile file) throws IOException {
    Lines lines = new Lines(file.path(), file.name());
    try {
      WrongFormat.refuse(lines.sample(), table.format());
      boolean json = table.format() == EventTable.Format.JSON;
      return new Open(lines, json ? new JsonFile(lines) : new CsvFile(lines, table));
    } catch (IOException | RuntimeException e) {
      lines.close();
      throw e;
    }
  }

  private void closeCurrent() throws IOException {
    if (current != null) {
      current.lines().close();
      current = null;
    }
  }

  private FootfallException unreadable(IOException e) {
    String cause = e instanceof EOFException ? "the compressed file is cut short" : e.toString();
    return new FootfallException("Cannot read " + files.get(index).path() + ": " + cause + ".", e);
  }
}
