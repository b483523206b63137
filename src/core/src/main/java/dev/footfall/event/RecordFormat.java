package dev.footfall.event;

import org.jspecify.annotations.Nullable;

/** Reads records of one format, on one thread. */
interface RecordFormat {
  /**
   * Puts the physical columns of a record, which is valid UTF-8, into the cells.
   *
   * @return the undeclared fields, if there are any and they are kept
   * @throws BadRecord if the record or one of its values cannot be read
   */
  @Nullable String read(byte[] record, @Nullable Object[] cells);
}
