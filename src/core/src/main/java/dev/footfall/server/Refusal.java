package dev.footfall.server;

import dev.footfall.FootfallException;

/** A request that gets a status of its own. */
final class Refusal extends FootfallException {
  final int status;

  Refusal(int status, String message) {
    super(message);
    this.status = status;
  }
}
