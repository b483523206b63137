package dev.footfall.pipeline.runtime;

/** Reduces the copies of one view's signals that reach a task to one of each. */
public final class Signals {
  private final int groups;
  private boolean begun;
  private long ends;

  public Signals(KeyGroups own) {
    groups = own.count();
  }

  /** Whether this is the first Begin, or the last End. */
  public boolean counts(WindowInput.Signal signal) {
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
