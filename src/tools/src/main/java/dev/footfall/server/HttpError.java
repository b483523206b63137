package dev.footfall.server;

import dev.footfall.FootfallException;

/** A request that gets a status of its own. */
final class HttpError extends FootfallException {
  final int status;

  HttpError(int status, String message) {
    super(message);
    this.status = status;
  }
}
