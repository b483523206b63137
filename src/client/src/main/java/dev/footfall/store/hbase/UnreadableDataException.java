package dev.footfall.store.hbase;

import dev.footfall.FootfallException;

/**
 * Thrown when data in HBase is damaged, or was written by a newer Footfall. The caller's request
 * was valid.
 */
public final class UnreadableDataException extends FootfallException {
  public UnreadableDataException(String message) {
    super(message);
  }

  public UnreadableDataException(String message, Throwable cause) {
    super(message, cause);
  }
}
