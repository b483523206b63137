package dev.footfall.store.meta;

import java.time.Instant;

/**
 * Says whether the values of a feature that was added or changed are complete.
 *
 * @param filling whether the job has yet to write the feature to some rows, where it reads as NULL
 * @param completeFrom a value with an earlier as-of time lacks events that were not stored; {@link
 *     Long#MAX_VALUE} if every value lacks some
 */
public record Readiness(boolean filling, long completeFrom) {
  public boolean isCompleteAt(long asOf) {
    return !filling && asOf >= completeFrom;
  }

  /**
   * Returns the form used in JSON output: {@code filling}, {@code never}, or the time from which
   * the feature is complete.
   */
  public String code() {
    if (filling) {
      return "filling";
    }
    return completeFrom == Long.MAX_VALUE ? "never" : Instant.ofEpochMilli(completeFrom).toString();
  }
}
