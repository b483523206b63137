package dev.footfall.window.page;

import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;

/**
 * The entries that a write-back cache has yet to store, oldest first. An entry waits for a second,
 * so that a burst of changes shares one write, and a checkpoint still finds little left to store.
 */
public final class WriteBackQueue<T> {
  private static final long WAIT_MILLIS = 1_000;

  private final Map<T, Long> queuedAt = new LinkedHashMap<>();
  private final Consumer<T> write;

  /** Creates an empty queue. {@code write} stores an entry, and must not change the queue. */
  public WriteBackQueue(Consumer<T> write) {
    this.write = write;
  }

  /** Queues an entry at a wall-clock time. An entry that is already queued keeps its place. */
  public void add(T entry, long wall) {
    queuedAt.putIfAbsent(entry, wall);
  }

  public void remove(T entry) {
    queuedAt.remove(entry);
  }

  /** Writes up to {@code limit} entries that have waited, and returns whether there may be more. */
  public boolean writeDue(long wall, int limit) {
    Iterator<Map.Entry<T, Long>> oldest = queuedAt.entrySet().iterator();
    for (int left = limit; left > 0; left--) {
      Map.Entry<T, Long> entry = oldest.hasNext() ? oldest.next() : null;
      if (entry == null || entry.getValue() > wall - WAIT_MILLIS) {
        return false;
      }
      write.accept(entry.getKey());
      oldest.remove();
    }
    return true;
  }

  public void writeAll() {
    queuedAt.keySet().forEach(write);
    queuedAt.clear();
  }
}
