package dev.footfall.store.hbase;

import java.time.Duration;

/** When a call must have ended, as a reading of {@link System#nanoTime}. */
public record Deadline(long nanos) {
  public static Deadline in(Duration length) {
    return new Deadline(System.nanoTime() + length.toNanos());
  }

  /** At least a millisecond. */
  public Duration left() {
    return Duration.ofNanos(Math.max(1_000_000, nanos - System.nanoTime()));
  }
}
