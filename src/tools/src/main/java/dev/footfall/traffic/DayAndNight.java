package dev.footfall.traffic;

/**
 * Generates a given number of ascending event times within a time span. The times follow a daily
 * pattern in UTC, with few events at night and the most in the evening.
 */
final class DayAndNight {
  private static final long HOUR = 3_600_000;
  private static final int[] HOURLY_WEIGHTS = {
    4, 2, 1, 1, 1, 2, 3, 5, 7, 8, 9, 9, 9, 9, 9, 9, 9, 9, 10, 12, 14, 15, 13, 8
  };

  private final long end;
  private final double weightPerEvent;
  private long from;
  private double weightBefore;
  private long generated;

  DayAndNight(long start, long end, long count) {
    double total = 0;
    for (long at = start; at < end; at = nextHour(at)) {
      total += weight(at, end);
    }
    this.from = start;
    this.end = end;
    this.weightPerEvent = total / count;
  }

  /**
   * Returns the next time. Each event has its own part of the span, and {@code jitter}, from 0 to
   * 1, chooses the point within that part.
   */
  long next(double jitter) {
    double wanted = (generated++ + jitter) * weightPerEvent;
    while (nextHour(from) < end && weightBefore + weight(from, end) <= wanted) {
      weightBefore += weight(from, end);
      from = nextHour(from);
    }
    return Math.min(end - 1, from + (long) ((wanted - weightBefore) / hourlyWeight(from)));
  }

  private static double weight(long from, long end) {
    return (double) hourlyWeight(from) * (Math.min(nextHour(from), end) - from);
  }

  private static int hourlyWeight(long time) {
    return HOURLY_WEIGHTS[Math.floorMod(Math.floorDiv(time, HOUR), HOURLY_WEIGHTS.length)];
  }

  private static long nextHour(long time) {
    return (Math.floorDiv(time, HOUR) + 1) * HOUR;
  }
}
