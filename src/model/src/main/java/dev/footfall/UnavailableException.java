package dev.footfall;

/**
 * Thrown when a call to HBase, a schema registry or the HTTP server fails or times out. The same
 * call may succeed later.
 */
public final class UnavailableException extends FootfallException {
  public UnavailableException(String message, Throwable cause) {
    super(message, cause);
  }
}
