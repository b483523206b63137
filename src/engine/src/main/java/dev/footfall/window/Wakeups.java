package dev.footfall.window;

import java.util.Comparator;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/**
 * The keys with an event that is only just ahead of the wall clock, as when a producer's clock is a
 * little fast. Timers follow the job's clock, which trails the wall clock, so they would delay
 * every such event. This is only a short cut: it is not stored, and each of these keys has its
 * timer too.
 */
final class Wakeups {
  private static final long FURTHEST_MILLIS = 1_000;
  private static final int MOST = 100_000;

  /** From a wall time on, the key's T may be that time. */
  record Wakeup(long due, String key) {}

  private final PriorityQueue<Wakeup> queue =
      new PriorityQueue<>(Comparator.comparingLong(Wakeup::due));

  void add(AggregateInput event, long wall) {
    if (event.time() - wall <= FURTHEST_MILLIS && queue.size() < MOST) {
      queue.add(new Wakeup(event.time() + 1, event.key()));
    }
  }

  /** Takes one that is due, if there is one. */
  @Nullable Wakeup poll(long wall) {
    Wakeup first = queue.peek();
    return first != null && first.due() <= wall ? queue.remove() : null;
  }
}
