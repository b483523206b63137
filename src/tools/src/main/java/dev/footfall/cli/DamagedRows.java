package dev.footfall.cli;

import dev.footfall.FootfallException;
import dev.footfall.store.profile.ProfileLookup.Found;

/**
 * Counts the listed rows that have a damaged cell, so that a command can fail after it has printed
 * them all.
 */
final class DamagedRows {
  private long rows;
  private String example = "";

  void note(Found row) {
    if (!row.unreadable().isEmpty() && rows++ == 0) {
      example = row.unreadable().values().iterator().next();
    }
  }

  void requireNone() {
    if (rows > 0) {
      throw new FootfallException(
          "Every row is printed, but %,d of them %s a value that is marked as unreadable. %s"
              .formatted(rows, rows == 1 ? "has" : "have", example));
    }
  }
}
