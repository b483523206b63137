package dev.footfall.server;

import dev.footfall.FootfallException;

/**
 * An error that is answered with a specific HTTP status, instead of the 400 of a plain {@link
 * FootfallException}.
 */
final class HttpError extends FootfallException {
  final int status;

  HttpError(int status, String message) {
    super(message);
    this.status = status;
  }
}
