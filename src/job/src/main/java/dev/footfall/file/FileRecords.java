package dev.footfall.file;

import dev.footfall.event.RawRecord;
import java.io.Closeable;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Reads the records of one file, in one of the supported formats. */
interface FileRecords extends Closeable {

  /** Returns the next record, or null at the end of the file. */
  @Nullable RawRecord next() throws IOException;

  /** Returns roughly how many of the file's bytes on disk have been read, to show progress. */
  long bytesRead() throws IOException;
}
