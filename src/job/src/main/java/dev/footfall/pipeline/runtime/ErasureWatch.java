package dev.footfall.pipeline.runtime;

import dev.footfall.store.meta.Erasures;
import org.jspecify.annotations.Nullable;

/**
 * Holds the latest copy of the erasures, and makes tasks wait while that copy is too old.
 *
 * <p>A copy is trusted for four seconds, and an erasure takes effect six seconds after it is
 * recorded. A task that calls {@link #current} before each step therefore learns of every erasure
 * before it takes effect. One poller updates the watch, and any number of tasks read it.
 */
public final class ErasureWatch {
  private static final long WAIT_MILLIS = 5;
  private static final long TRUSTED_MILLIS = Erasures.MAX_AGE.toMillis();

  private record Copy(Erasures erasures, long trustedUntil) {}

  private volatile Copy copy = new Copy(Erasures.NONE, Long.MIN_VALUE);
  private volatile @Nullable RuntimeException failure;

  /** Creates a watch that makes tasks wait until its first update. */
  ErasureWatch() {}

  /** Returns a watch that is always empty, for an operator to which erasures do not apply. */
  public static ErasureWatch none() {
    ErasureWatch watch = new ErasureWatch();
    watch.copy = new Copy(Erasures.NONE, Long.MAX_VALUE);
    return watch;
  }

  /**
   * Returns a copy that can be trusted at the wall time, waiting for one if necessary. If the
   * poller has stopped, this throws its failure instead of waiting. This is the per-event path.
   */
  public Erasures current(long wall) throws InterruptedException {
    Copy latest = copy;
    while (latest.trustedUntil() < wall) {
      RuntimeException cause = failure;
      if (cause != null) {
        throw Restarts.classify(cause);
      }
      Thread.sleep(WAIT_MILLIS);
      latest = copy;
    }
    return latest.erasures();
  }

  /** Returns the latest copy, however old it is. */
  Erasures latest() {
    return copy.erasures();
  }

  /** Replaces the copy. Its age counts from the wall time at which the read began. */
  void update(Erasures erasures, long askedAt) {
    copy = new Copy(erasures, askedAt + TRUSTED_MILLIS);
  }

  /** Records why there will be no more updates. */
  void fail(RuntimeException cause) {
    failure = cause;
  }

  boolean hasFailed() {
    return failure != null;
  }
}
