package dev.footfall.feast;

import dev.footfall.FootfallException;

/**
 * Thrown when two columns of an answer would have one name. Feast has an error of its own for it.
 */
public final class NameCollisionException extends FootfallException {
  NameCollisionException(String message) {
    super(message);
  }
}
