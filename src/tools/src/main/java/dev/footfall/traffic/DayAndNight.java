package dev.footfall.traffic;

/**
 * Spreads a number of ascending times over a span, thinly by night (UTC) and thickly by evening.
 */
final class DayAndNight {
  private static final long HOUR = 3_600_000;
  private static final int[] BUSYNESS = {
    4, 2, 1, 1, 1, 2, 3, 5, 7, 8, 9, 9, 9, 9, 9, 9, 9, 9, 10, 12, 14, 15, 13, 8
  };

  private final long end;
  private final double weightPerEvent;
  private long from;
  private double weightBefore;
  private long given;

  DayAndNight(long start, long end, long count) {
    double total = 0;
    for (long at = start; at < end; at = nextHour(at)) {
      total += weight(at, end);
    }
    this.from = start;
    this.end = end;
    this.weightPerEvent = total / count;
  }

  /** The next time, placed within its share of the span by a jitter from 0 to 1. */
  long next(double jitter) {
    double wanted = (given++ + jitter) * weightPerEvent;
    while (nextHour(from) < end && weightBefore + weight(from, end) <= wanted) {
      weightBefore += weight(from, end);
      from = nextHour(from);
    }
    return Math.min(end - 1, from + (long) ((wanted - weightBefore) / busyness(from)));
  }

  private static double weight(long from, long end) {
    return (double) busyness(from) * (Math.min(nextHour(from), end) - from);
  }

  private static int busyness(long time) {
    return BUSYNESS[Math.floorMod(Math.floorDiv(time, HOUR), BUSYNESS.length)];
  }

  private static long nextHour(long time) {
    return (Math.floorDiv(time, HOUR) + 1) * HOUR;
  }
}
