package dev.footfall.time;

import java.io.Serializable;
import java.time.ZoneId;

/** A division of time into consecutive, numbered cells. */
public sealed interface Step extends Serializable permits Step.Fixed, LocalDays {
  /** The step of a bound that is exact to the millisecond. */
  static Step exact() {
    return new Fixed(1);
  }

  /** A step as definitions give it. Throws IllegalArgumentException unless it divides a day. */
  static Step of(long millis, ZoneId zone) {
    if (millis <= 0 || Durations.DAY % millis != 0) {
      throw new IllegalArgumentException(
          "the step '"
              + Durations.format(millis)
              + "' does not divide a day; use one such as '1m', '15m', '1h' or '1d'");
    }
    return millis == Durations.DAY ? new LocalDays(zone) : new Fixed(millis);
  }

  /** The usual width of a cell. A local day may be longer or shorter. */
  long millis();

  /** The number of the cell that holds the instant. */
  long cell(long instant);

  /** The first instant of a cell. */
  long start(long cell);

  default long floor(long instant) {
    return start(cell(instant));
  }

  /** The start of the cell after the instant's. */
  default long next(long instant) {
    return start(cell(instant) + 1);
  }

  /** Equal cells, counted from the epoch. */
  record Fixed(long millis) implements Step {
    @Override
    public long cell(long instant) {
      return Math.floorDiv(instant, millis);
    }

    @Override
    public long start(long cell) {
      return cell * millis;
    }
  }
}
