package dev.footfall.pipeline.view;

/**
 * How long a changed key waits to be written. While the job keeps up, a key's first change after a
 * pause goes out at once. Once it is behind, freshness is lost already and HBase's capacity is what
 * counts, so keys wait for half the lag, up to a limit, and more events share each write.
 */
final class EmitThrottle {
  /** The shortest time between two writes of a busy key. */
  private static final long PAUSE_MILLIS = 20;

  private static final long KEEPING_UP_MILLIS = 100;
  private static final long FAR_BEHIND_MILLIS = 30_000;

  /** How long without an event shows that the backlog is gone. */
  private static final long LULL_MILLIS = 200;

  private final long longestDelay;
  private final boolean bounded;
  private long lag;
  private long lastEventAt;

  EmitThrottle(long longestDelay, boolean bounded) {
    this.longestDelay = longestDelay;
    this.bounded = bounded;
  }

  /** Notes an event, and returns the pause after which its key is written at once. */
  long event(long waitingSince, long wall) {
    lag = wall - waitingSince;
    lastEventAt = wall;
    return !bounded && lag <= KEEPING_UP_MILLIS ? PAUSE_MILLIS : Long.MAX_VALUE;
  }

  /** How long changes, by events or by expiry, are held at present. */
  long delay(long wall) {
    if (bounded) {
      return longestDelay;
    }
    return lag <= KEEPING_UP_MILLIS || isLull(wall) ? 0 : Math.min(longestDelay, lag / 2);
  }

  /** Whether events have waited so long that they have no freshness left to protect. */
  boolean isFarBehind(long wall) {
    return bounded || (lag > FAR_BEHIND_MILLIS && !isLull(wall));
  }

  boolean isLull(long wall) {
    return wall - lastEventAt >= LULL_MILLIS;
  }
}
