package dev.footfall.local;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;

/**
 * Waits for a change in another process by polling, because that process cannot notify this one.
 */
final class Polling {
  private static final long PAUSE_MILLIS = 100;

  private Polling() {}

  interface Condition {
    boolean holds() throws IOException;
  }

  /** Waits until the condition holds, and returns false if the time limit passes first. */
  static boolean until(Duration limit, Condition condition) throws IOException {
    long start = System.nanoTime();
    while (!condition.holds()) {
      if (System.nanoTime() - start > limit.toNanos()) {
        return false;
      }
      try {
        Thread.sleep(PAUSE_MILLIS);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new InterruptedIOException("interrupted");
      }
    }
    return true;
  }
}
