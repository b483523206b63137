package dev.footfall.store.meta;

import java.time.Instant;

/**
 * How far a feature that was added or changed can be trusted.
 *
 * @param filling whether some rows have yet to get it; until they do, it reads as NULL
 * @param completeFrom a value as of an earlier instant lacks events that were not stored; {@link
 *     Long#MAX_VALUE} if every value does
 */
public record Readiness(boolean filling, long completeFrom) {
  public boolean isCompleteAt(long asOf) {
    return !filling && asOf >= completeFrom;
  }

  /** For programs: {@code filling}, {@code never}, or the instant from which it is complete. */
  public String code() {
    if (filling) {
      return "filling";
    }
    return completeFrom == Long.MAX_VALUE ? "never" : Instant.ofEpochMilli(completeFrom).toString();
  }
}
