package dev.footfall.pipeline.sink;

/**
 * Remembers when the samples that a histogram still holds were taken. With no samples, the oldest
 * is after the newest, so that an idle task does not affect the minimum or maximum over all tasks.
 */
final class SampleTimes {
  private final long[] ring;
  private long added;

  SampleTimes(int samples) {
    ring = new long[samples];
  }

  synchronized void add(long time) {
    ring[(int) (added++ % ring.length)] = time;
  }

  synchronized long oldest() {
    return added == 0
        ? Long.MAX_VALUE
        : ring[added < ring.length ? 0 : (int) (added % ring.length)];
  }

  synchronized long newest() {
    return added == 0 ? 0 : ring[(int) ((added - 1) % ring.length)];
  }
}
