package dev.footfall.window.page;

import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The entries that a write-back cache has yet to store, oldest first. An entry waits for a second,
 * so that a burst of changes shares one write, and a checkpoint still finds little left to store.
 *
 * <p>Each entry brings its own {@link Link}, because a hash table here took a tenth of a busy
 * task's time. This is the per-event path.
 */
public final class WriteBackQueue<T> {
  private static final long WAIT_MILLIS = 1_000;

  /** An entry's place in a ring. A link that is not queued forms a ring by itself. */
  public static final class Link<T> {
    private @Nullable T entry;
    private long queuedAt;
    private Link<T> earlier = this;
    private Link<T> later = this;
  }

  private final Link<T> ends = new Link<>();
  private final Consumer<T> write;

  /** Creates an empty queue. {@code write} stores an entry, and must not change the queue. */
  public WriteBackQueue(Consumer<T> write) {
    this.write = write;
  }

  /** Queues an entry at a wall-clock time. An entry that is already queued keeps its place. */
  public void add(T entry, Link<T> link, long wall) {
    if (link.entry == null) {
      link.entry = entry;
      link.queuedAt = wall;
      link.earlier = ends.earlier;
      link.later = ends;
      ends.earlier.later = link;
      ends.earlier = link;
    }
  }

  /** Takes an entry out of the queue, if it is queued. */
  public void remove(Link<T> link) {
    link.earlier.later = link.later;
    link.later.earlier = link.earlier;
    link.earlier = link;
    link.later = link;
    link.entry = null;
  }

  /** Writes up to {@code limit} entries that have waited, and returns whether there may be more. */
  public boolean writeDue(long wall, int limit) {
    return writeQueuedBy(wall - WAIT_MILLIS, limit);
  }

  public void writeAll() {
    writeQueuedBy(Long.MAX_VALUE, Integer.MAX_VALUE);
  }

  private boolean writeQueuedBy(long wall, int limit) {
    for (int left = limit; left > 0; left--) {
      Link<T> oldest = ends.later;
      if (oldest.entry == null || oldest.queuedAt > wall) {
        return false;
      }
      write.accept(oldest.entry);
      remove(oldest);
    }
    return true;
  }
}
