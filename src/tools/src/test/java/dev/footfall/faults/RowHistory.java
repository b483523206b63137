package dev.footfall.faults;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The states that the test has put one row through, and from when each rules out the earlier ones.
 * Times are those of {@link System#nanoTime}. It is safe for use by many threads.
 */
final class RowHistory {
  /**
   * How long a read may lack what HBase is known to hold: the documented two seconds, and a little
   * for the rounding of clocks. A slow machine cannot exceed it, because the gate would close.
   */
  static final Duration BOUND = Duration.ofMillis(2_100);

  record State(long visits, long lately) {
    static final State ABSENT = new State(0, 0);
  }

  private static final class Version {
    final State state;
    long dueAt = Long.MAX_VALUE;
    String reason = "";

    Version(State state) {
      this.state = state;
    }
  }

  final String view;
  final String key;
  private final List<Version> versions = new ArrayList<>(List.of(new Version(State.ABSENT)));
  private int stored;

  /** No later version becomes due, because a replay may take it back. */
  private int lastCertain = Integer.MAX_VALUE;

  RowHistory(String view, String key) {
    this.view = view;
    this.key = key;
  }

  /** Must be called before the cause of the state is sent. */
  synchronized void expect(State state) {
    versions.add(new Version(state));
  }

  synchronized State latest() {
    return versions.get(versions.size() - 1).state;
  }

  synchronized State stored() {
    return versions.get(stored).state;
  }

  /** Notes what HBase has just shown, and returns what is wrong with it. */
  synchronized Optional<String> sawInHbase(State state) {
    int found = find(state, Math.min(stored, lastCertain));
    if (found < 0) {
      return Optional.of("HBase has %s for %s, after %s".formatted(state, this, stored()));
    }
    stored = found;
    makeDue(found, System.nanoTime() + BOUND.toNanos(), "HBase has had for over " + BOUND);
    return Optional.empty();
  }

  /** Returns what is wrong with the result of a read that began at this time. */
  synchronized Optional<String> judge(State state, long began, boolean fromMirror) {
    int oldest = versions.size() - 1;
    while (oldest > 0 && versions.get(oldest).dueAt > began) {
      oldest--;
    }
    int found = find(state, oldest);
    if (found < 0) {
      Version due = versions.get(oldest);
      return Optional.of(
          "%s was read as %s, though %s %s".formatted(this, state, due.reason, due.state));
    }
    // The mirror trails HBase, so only what the mirror gave binds the reads of both.
    if (fromMirror) {
      makeDue(found, System.nanoTime(), "the mirror had already served");
    }
    return Optional.empty();
  }

  /** Allows no later read to lack what HBase has shown so far. */
  synchronized void endGrace() {
    makeDue(stored, System.nanoTime(), "before Redis restarted, HBase had");
  }

  /** Lets the row go back as far as what HBase has shown so far, or stops letting it. */
  synchronized void allowReplay(boolean allowed) {
    lastCertain = allowed ? stored : Integer.MAX_VALUE;
  }

  @Override
  public String toString() {
    return view + "/" + key;
  }

  private int find(State state, int from) {
    for (int i = from; i < versions.size(); i++) {
      if (versions.get(i).state.equals(state)) {
        return i;
      }
    }
    return -1;
  }

  private void makeDue(int index, long at, String reason) {
    Version version = versions.get(Math.min(index, lastCertain));
    if (at < version.dueAt) {
      version.dueAt = at;
      version.reason = reason;
    }
  }
}
