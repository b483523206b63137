package dev.footfall.window;

import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Visits the keys that have state, a few at a time, so that the caller can process events in
 * between. It finds the keys through their timers, so it may visit a key twice. A key whose timer
 * moves during the scan may not be visited at all, which is harmless because that key has just been
 * settled.
 */
public final class KeyScan {
  private static final int BATCH_SIZE = 32;

  private final Timers timers;
  private final Consumer<String> visitor;
  private int keyGroup;
  private Timers.@Nullable Timer last;

  KeyScan(Timers timers, Consumer<String> visitor) {
    this.timers = timers;
    this.visitor = visitor;
  }

  /** Visits some keys. Returns whether there may be more. */
  public boolean step() {
    if (keyGroup == timers.keyGroupCount()) {
      return false;
    }
    List<Timers.Timer> next = timers.after(keyGroup, last, BATCH_SIZE);
    next.forEach(timer -> visitor.accept(timer.key()));
    last = next.isEmpty() ? null : next.get(next.size() - 1);
    keyGroup += next.isEmpty() ? 1 : 0;
    return true;
  }

  public void finish() {
    boolean more = true;
    while (more) {
      more = step();
    }
  }
}
