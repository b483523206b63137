package dev.footfall;

/** HBase has failed a call, or has not answered in time. The same call may succeed later. */
public final class UnavailableException extends FootfallException {
  public UnavailableException(String message, Throwable cause) {
    super(message, cause);
  }
}
