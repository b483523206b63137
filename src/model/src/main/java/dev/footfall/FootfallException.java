package dev.footfall;

/**
 * A failure that the user can fix. Its message says what was wrong, where, and what to do, and is
 * shown without a stack trace.
 */
public class FootfallException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public FootfallException(String message) {
    super(message);
  }

  public FootfallException(String message, Throwable cause) {
    super(message, cause);
  }
}
