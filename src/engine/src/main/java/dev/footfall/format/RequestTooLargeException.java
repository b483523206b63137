package dev.footfall.format;

import dev.footfall.FootfallException;

/** Refuses a request to a request view that is past a limit. A part of its rows may succeed. */
public final class RequestTooLargeException extends FootfallException {
  private static final long serialVersionUID = 1L;

  public RequestTooLargeException(String message) {
    super(message);
  }
}
