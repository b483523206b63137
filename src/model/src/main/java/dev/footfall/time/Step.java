package dev.footfall.time;

import java.io.Serializable;
import java.time.ZoneId;

/**
 * Divides time into consecutive, numbered intervals. A window's edge moves by one interval at a
 * time.
 */
public sealed interface Step extends Serializable permits Step.Fixed, LocalDays {
  /** The step of a bound that is exact to the millisecond. */
  static Step exact() {
    return new Fixed(1);
  }

  /**
   * Creates a step, or throws IllegalArgumentException unless it divides a day. A step of one day
   * follows the zone's calendar, and shorter steps are counted from the epoch.
   */
  static Step of(long millis, ZoneId zone) {
    if (millis <= 0 || Durations.DAY % millis != 0) {
      throw new IllegalArgumentException(
          "the step '"
              + Durations.format(millis)
              + "' does not divide a day; use one such as '1m', '15m', '1h' or '1d'");
    }
    return millis == Durations.DAY ? new LocalDays(zone) : new Fixed(millis);
  }

  /** Returns the usual width of an interval. A local day may be longer or shorter. */
  long millis();

  /** Returns the number of the interval that holds the instant. */
  long interval(long instant);

  /** Returns the first instant of an interval. */
  long start(long interval);

  default long floor(long instant) {
    return start(interval(instant));
  }

  /** Returns the start of the interval after the one that holds the instant. */
  default long next(long instant) {
    return start(interval(instant) + 1);
  }

  /** A step whose intervals are equally wide and are counted from the epoch. */
  record Fixed(long millis) implements Step {
    @Override
    public long interval(long instant) {
      return Math.floorDiv(instant, millis);
    }

    @Override
    public long start(long interval) {
      return interval * millis;
    }
  }
}
