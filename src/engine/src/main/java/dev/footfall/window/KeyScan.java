package dev.footfall.window;

import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A pass over the keys that have state, in small steps. A key whose timer moves meanwhile may be
 * met twice or not at all, but it has then just been settled anyway.
 */
public final class KeyScan {
  private static final int STEP = 32;

  private final Timers timers;
  private final Consumer<String> visitor;
  private int shard;
  private Timers.@Nullable Timer last;

  KeyScan(Timers timers, Consumer<String> visitor) {
    this.timers = timers;
    this.visitor = visitor;
  }

  /** Visits some keys. Returns whether there may be more. */
  public boolean step() {
    if (shard == timers.shards()) {
      return false;
    }
    List<Timers.Timer> next = timers.after(shard, last, STEP);
    next.forEach(timer -> visitor.accept(timer.key()));
    last = next.isEmpty() ? null : next.get(next.size() - 1);
    shard += next.isEmpty() ? 1 : 0;
    return true;
  }

  public void finish() {
    boolean more = true;
    while (more) {
      more = step();
    }
  }
}
