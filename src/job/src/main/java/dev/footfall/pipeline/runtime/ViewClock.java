package dev.footfall.pipeline.runtime;

import java.io.Serializable;

/** A window operator's clock. It follows the watermark, and never goes back. */
public final class ViewClock {
  private static final long LEAST_ENDING = Long.MAX_VALUE / 2;

  /** A reading of the clock, and the wall time at which it was so. */
  public record Anchor(long instant, long wall) implements Serializable {
    public static final Anchor NONE = new Anchor(Long.MIN_VALUE, 0);

    public Anchor later(Anchor other) {
      return instant >= other.instant ? this : other;
    }
  }

  /** The thread that reports metrics reads it too. */
  private volatile Anchor anchor;

  public ViewClock(Anchor anchor) {
    this.anchor = anchor;
  }

  /**
   * The watermark with which a bounded source says where the clock should end. It lies past all
   * real ones and falls as the instant rises, so the least over all sources, which is what Flink
   * passes on, comes when the last has ended and names the greatest instant.
   */
  public static long endingAt(long instant) {
    return Long.MAX_VALUE - 1 - instant;
  }

  public void watermark(long watermark, long wall) {
    long instant = watermark < LEAST_ENDING ? watermark : endingAt(watermark);
    if (watermark != Long.MAX_VALUE && instant > anchor.instant()) {
      anchor = new Anchor(instant, wall);
    }
  }

  /** Sets a clock that has never run. */
  public void startAt(Anchor start) {
    anchor = anchor.equals(Anchor.NONE) ? start : anchor;
  }

  /** Long.MIN_VALUE before the first watermark. */
  public long read() {
    return anchor.instant();
  }

  /** How far it is behind the wall clock. One that has never run counts from the task's start. */
  public long lag(long wall, long startedAt) {
    long instant = read();
    return Math.max(0, wall - (instant == Long.MIN_VALUE ? startedAt : instant));
  }

  public Anchor anchor() {
    return anchor;
  }
}
