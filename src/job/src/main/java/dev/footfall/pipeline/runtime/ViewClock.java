package dev.footfall.pipeline.runtime;

import java.io.Serializable;

/**
 * Holds a window task's as-of time. The clock follows the watermark, but unlike the watermark it is
 * checkpointed, so it never goes back, even after a restore.
 */
public final class ViewClock {
  private static final long MIN_ENDING = Long.MAX_VALUE / 2;

  /** A value of the clock, and the wall time at which the clock had that value. */
  public record Anchor(long instant, long wall) implements Serializable {
    public static final Anchor NONE = new Anchor(Long.MIN_VALUE, 0);

    public Anchor later(Anchor other) {
      return instant >= other.instant ? this : other;
    }
  }

  /** Volatile because the thread that reports metrics reads it too. */
  private volatile Anchor anchor;

  public ViewClock(Anchor anchor) {
    this.anchor = anchor;
  }

  /**
   * Encodes the as-of time at which a bounded run should end as a task's final watermark.
   *
   * <p>The run must end at the greatest instant of any task, but Flink passes on the smallest
   * watermark. The encoded value is therefore above all real watermarks, and decreases as the
   * instant increases. The minimum then arrives only when the last task has ended, and names the
   * greatest instant. The same function decodes the value.
   */
  public static long endingAt(long instant) {
    return Long.MAX_VALUE - 1 - instant;
  }

  public void watermark(long watermark, long wall) {
    long instant = watermark < MIN_ENDING ? watermark : endingAt(watermark);
    if (watermark != Long.MAX_VALUE && instant > anchor.instant()) {
      anchor = new Anchor(instant, wall);
    }
  }

  /** Sets the clock if it has never had a value, and otherwise does nothing. */
  public void startAt(Anchor start) {
    anchor = anchor.equals(Anchor.NONE) ? start : anchor;
  }

  /** Returns the as-of time, or {@code Long.MIN_VALUE} if the clock has never had a value. */
  public long read() {
    return anchor.instant();
  }

  /**
   * Returns how far the clock is behind the wall clock. A clock with no value counts from the
   * task's start.
   */
  public long lag(long wall, long startedAt) {
    long instant = read();
    return Math.max(0, wall - (instant == Long.MIN_VALUE ? startedAt : instant));
  }

  public Anchor anchor() {
    return anchor;
  }
}
