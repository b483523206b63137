package dev.footfall.store.hbase;

import dev.footfall.FootfallException;

/** What HBase holds is damaged, or of a newer Footfall. The call that met it was not at fault. */
public final class UnreadableDataException extends FootfallException {
  public UnreadableDataException(String message) {
    super(message);
  }

  public UnreadableDataException(String message, Throwable cause) {
    super(message, cause);
  }
}
