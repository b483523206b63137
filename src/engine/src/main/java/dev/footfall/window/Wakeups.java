package dev.footfall.window;

import java.util.Comparator;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/**
 * Queues the keys that have an event only slightly ahead of the wall clock, as when a producer's
 * clock is a little fast. Timers follow the job's clock, which trails the wall clock, so they would
 * delay every such event. The queue is only an optimization: it is not stored, and each of its keys
 * also has a timer.
 */
final class Wakeups {
  private static final long MAX_AHEAD_MILLIS = 1_000;
  private static final int MAX_SIZE = 100_000;

  /** Says that the key's as-of time may advance to {@code due} once the wall clock reaches it. */
  record Wakeup(long due, String key) {}

  private final PriorityQueue<Wakeup> queue =
      new PriorityQueue<>(Comparator.comparingLong(Wakeup::due));

  void add(String key, long time, long wall) {
    if (time - wall <= MAX_AHEAD_MILLIS && queue.size() < MAX_SIZE) {
      queue.add(new Wakeup(time + 1, key));
    }
  }

  /** Removes and returns a wakeup that is due, or returns null. */
  @Nullable Wakeup poll(long wall) {
    Wakeup first = queue.peek();
    return first != null && first.due() <= wall ? queue.remove() : null;
  }
}
