package dev.footfall.pipeline.state;

import java.time.Duration;
import java.util.Collections;
import java.util.Iterator;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;

/**
 * Visits all the entries of a {@link RowState} in short turns, between records. A round normally
 * takes a day, which is enough to remove what has expired. After an erasure, one runs at once.
 */
public final class RowScan {
  /** How often the operator should call {@link #turn}. */
  public static final long TICK_MILLIS = 20;

  private static final long ROUND_MILLIS = Duration.ofDays(1).toMillis();
  private static final int ENTRIES_PER_TURN = 500;
  private static final int GROUPS_PER_TURN = 16;

  private final RowState state;
  private final Consumer<String> visitor;
  private Iterator<String> names = Collections.emptyIterator();

  /** It starts anywhere, so that a job which often restarts still reaches every group. */
  private int group;

  private int urgentGroups;
  private boolean urgent;
  private long listedAt = System.currentTimeMillis();

  public RowScan(RowState state, Consumer<String> visitor) {
    this.state = state;
    this.visitor = visitor;
    group = ThreadLocalRandom.current().nextInt(state.groups());
  }

  /** Starts a whole round now. */
  public void hurry() {
    urgentGroups = state.groups();
    urgent = true;
  }

  /** Visits some entries, if any are due. */
  public void turn(long wall) {
    int groups = 0;
    for (int visited = 0; visited < ENTRIES_PER_TURN && groups < GROUPS_PER_TURN; ) {
      if (names.hasNext()) {
        visitor.accept(names.next());
        visited++;
      } else if (urgentGroups > 0 || wall - listedAt >= ROUND_MILLIS / state.groups()) {
        urgentGroups = Math.max(0, urgentGroups - 1);
        listedAt = wall;
        group = (group + 1) % state.groups();
        names = state.names(group).iterator();
        groups++;
      } else {
        urgent = false;
        return;
      }
    }
  }

  /** Completes the round that {@link #hurry} has started, if there is one. */
  public void finish(long wall) {
    while (urgent) {
      turn(wall);
    }
  }
}
