package dev.footfall.pipeline.runtime;

/**
 * Counts what has happened in the last ten minutes, in intervals of ten seconds. A task's thread
 * counts while the thread that reports metrics reads.
 */
public final class RecentCount {
  private static final long INTERVAL_MILLIS = 10_000;
  private static final int INTERVALS = 60;

  // A ring, in which each slot holds the number of an interval and its count.
  private final long[] intervals = new long[INTERVALS];
  private final long[] counts = new long[INTERVALS];

  /** Returns the time from which {@link #total} counts. */
  public static long start(long now) {
    return (now / INTERVAL_MILLIS - INTERVALS + 1) * INTERVAL_MILLIS;
  }

  public synchronized void increment(long now) {
    long interval = now / INTERVAL_MILLIS;
    int slot = (int) (interval % INTERVALS);
    counts[slot] = intervals[slot] == interval ? counts[slot] + 1 : 1;
    intervals[slot] = interval;
  }

  public synchronized long total(long now) {
    long total = 0;
    for (int slot = 0; slot < INTERVALS; slot++) {
      total += intervals[slot] * INTERVAL_MILLIS >= start(now) ? counts[slot] : 0;
    }
    return total;
  }
}
