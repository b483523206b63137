package dev.footfall.pipeline.runtime;

/**
 * Reduces the copies of a view's signals that reach one task. Flink cannot broadcast on a keyed
 * stream, so each sender sends a signal to every key group, and a task receives one copy for each
 * sender and each of its groups.
 */
public final class Signals {
  private final int groups;
  private boolean begun;
  private long ends;

  public Signals(KeyGroups own) {
    groups = own.count();
  }

  /** Notes a copy, and returns whether it is the first {@code Begin} or the last {@code End}. */
  public boolean takesEffect(WindowInput.Signal signal) {
    if (signal instanceof WindowInput.End end) {
      return ++ends == (long) end.senders() * groups;
    }
    boolean first = !begun;
    begun = true;
    return first;
  }

  public boolean hasBegun() {
    return begun;
  }
}
