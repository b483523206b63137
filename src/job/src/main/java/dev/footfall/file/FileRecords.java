package dev.footfall.file;

import dev.footfall.event.RawRecord;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The records of one file. */
interface FileRecords {
  /** The next record, or null after the last. */
  @Nullable RawRecord next() throws IOException;
}
