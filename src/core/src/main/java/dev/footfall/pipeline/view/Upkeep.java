package dev.footfall.pipeline.view;

import dev.footfall.window.Sweep;
import dev.footfall.window.ViewWindows;
import org.jspecify.annotations.Nullable;

/**
 * The work that no event prompts: writing keys that have waited, expiry, and the pass that rewrites
 * aging rows. It is done in short turns, so that midnight holds up neither events nor checkpoints.
 */
final class Upkeep {
  private static final long TURN_NANOS = 5_000_000;

  private final ViewWindows windows;
  private final Pacing pacing;
  private final long sweepEvery;
  private long horizon = Long.MIN_VALUE;
  private long horizonSetAt;
  private long sweptAt;
  private long sweepBegan;
  private @Nullable Sweep sweep;

  Upkeep(ViewWindows windows, Pacing pacing, long sweepEvery, long sweptAt, long wall) {
    this.windows = windows;
    this.pacing = pacing;
    this.sweepEvery = sweepEvery;
    this.sweptAt = sweptAt;
    this.horizonSetAt = wall;
  }

  long sweptAt() {
    return sweptAt;
  }

  /** Takes one turn. Returns whether work is left. */
  boolean turn(long wall) {
    long delay = pacing.delay(wall);
    if (wall - horizonSetAt >= delay) {
      horizon = windows.clock();
      horizonSetAt = wall;
    }
    if (sweep == null && wall - sweptAt >= sweepEvery) {
      sweep = windows.sweep(false);
      sweepBegan = wall;
    }
    long deadline = System.nanoTime() + TURN_NANOS;
    boolean more;
    do {
      boolean pending = windows.writePending(wall - delay);
      more = windows.expire(horizon) || pending || sweepOn();
    } while (more && System.nanoTime() - deadline < 0);
    return more;
  }

  /** Writes all that is due by the clock. */
  void finish() {
    windows.writeAllPending();
    boolean more = true;
    while (more) {
      more = windows.expire(windows.clock());
    }
  }

  private boolean sweepOn() {
    if (sweep != null && !sweep.step()) {
      sweep = null;
      sweptAt = sweepBegan;
    }
    return sweep != null;
  }
}
