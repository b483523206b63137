package dev.footfall.pipeline.view;

import dev.footfall.window.KeyScan;
import dev.footfall.window.ViewWindows;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The work that no event prompts: writing keys that have waited, expiry, and the pass that rewrites
 * aging rows. It is done in short turns, so that it holds up neither events nor checkpoints.
 *
 * <p>Midnight can make every key due at once. Expiry and the pass therefore take only what HBase
 * and fresh events leave, beyond a trickle that grows for as long as they stay behind.
 */
final class MaintenanceScheduler {
  private static final long TURN_NANOS = 5_000_000;
  private static final long TRICKLE_MILLIS = 20;
  private static final long TRICKLE_GROWS_MILLIS = 30_000;
  private static final long CONGESTED_MILLIS = 40;
  private static final int STEPS_BETWEEN_EVENTS = 2;

  private final ViewWindows windows;
  private final EmitThrottle pacing;
  private final LongSupplier writeWait;
  private final long sweepEvery;
  private long now;
  private long horizon = Long.MIN_VALUE;
  private long horizonSetAt;
  private long caughtUpAt;
  private long trickledAt;
  private long sweptAt;
  private long sweepBegan;
  private @Nullable KeyScan sweep;
  private @Nullable KeyScan purge;
  private final Deque<String> erasedKeys = new ArrayDeque<>();
  private Runnable afterSweep = () -> {};

  /** {@code writeWait} tells how long, in milliseconds, the sinks' oldest write has waited. */
  MaintenanceScheduler(
      ViewWindows windows,
      EmitThrottle pacing,
      LongSupplier writeWait,
      long sweepEvery,
      long sweptAt,
      long wall) {
    this.windows = windows;
    this.pacing = pacing;
    this.writeWait = writeWait;
    this.sweepEvery = sweepEvery;
    this.sweptAt = sweptAt;
    this.horizonSetAt = wall;
    this.caughtUpAt = wall;
    this.now = wall;
  }

  long sweptAt() {
    return sweptAt;
  }

  /** Starts a pass, in the place of any other, that writes every row whole. */
  void rewrite(Runnable then) {
    startSweep(true, then);
  }

  /** Takes on a pass that drops erased users' keys, in the place of any other such. */
  void purge(KeyScan pass) {
    purge = pass;
  }

  /** As {@link #purge(Sweep)} where the keys are known, which spares a pass over all the others. */
  void purge(List<String> keys) {
    erasedKeys.addAll(keys);
  }

  /** Takes one turn. Returns whether work is left. */
  boolean turn(long wall) {
    now = wall;
    long delay = pacing.delay(wall);
    if (wall - horizonSetAt >= delay) {
      horizon = windows.clock();
      horizonSetAt = wall;
    }
    if (sweep == null && wall - sweptAt >= sweepEvery) {
      startSweep(false, () -> {});
    }
    long deadline = System.nanoTime() + TURN_NANOS;
    long steps = deferrableSteps(wall);
    boolean behind = true;
    boolean pending;
    do {
      boolean waking = windows.wake();
      pending = windows.writePending(wall - delay) || waking;
      if (behind && steps-- > 0) {
        behind = windows.expire(horizon) || purgeOn() || sweepOn();
      }
    } while ((pending || (behind && steps > 0)) && System.nanoTime() - deadline < 0);
    caughtUpAt = behind ? caughtUpAt : wall;
    return (delay == 0 && windows.writeBack(wall)) || pending || behind;
  }

  /** Writes all that is due by the clock. */
  void finish() {
    windows.writeAllPending();
    boolean more = true;
    while (more) {
      more = windows.expire(windows.clock());
    }
  }

  /** Takes a pass that is under way to its end. */
  void finishRewrite() {
    while (sweep != null) {
      sweepOn();
    }
  }

  private long deferrableSteps(long wall) {
    if (pacing.isFarBehind(wall)) {
      return Long.MAX_VALUE;
    }
    long steps = 0;
    if (wall - trickledAt >= TRICKLE_MILLIS) {
      trickledAt = wall;
      steps = 1 + (wall - caughtUpAt) / TRICKLE_GROWS_MILLIS;
    }
    if (pacing.delay(wall) > 0 || writeWait.getAsLong() > CONGESTED_MILLIS) {
      return steps;
    }
    return pacing.isLull(wall) ? Long.MAX_VALUE : Math.max(steps, STEPS_BETWEEN_EVENTS);
  }

  private void startSweep(boolean everyRow, Runnable then) {
    sweep = windows.sweep(everyRow);
    sweepBegan = now;
    afterSweep = then;
  }

  private boolean purgeOn() {
    if (!erasedKeys.isEmpty()) {
      windows.purge(erasedKeys.remove());
      return true;
    }
    if (purge != null && !purge.step()) {
      purge = null;
    }
    return purge != null;
  }

  private boolean sweepOn() {
    if (sweep != null && !sweep.step()) {
      sweep = null;
      sweptAt = sweepBegan;
      afterSweep.run();
    }
    return sweep != null;
  }
}
