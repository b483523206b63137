package dev.footfall.serving;

import dev.footfall.store.hbase.Deadline;
import java.util.concurrent.BlockingDeque;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Lends objects that are for one thread at a time and slow to open. A caller never opens one: it
 * takes the next that is given back or opened in the background. The pool grows to the number of
 * callers at one time.
 */
final class Pool<T> {
  private static final Logger LOG = LoggerFactory.getLogger(Pool.class);

  private final Supplier<T> opener;
  private final Executor background;
  private final BlockingDeque<T> idle = new LinkedBlockingDeque<>();
  private final AtomicInteger size = new AtomicInteger();
  private final AtomicInteger waiting = new AtomicInteger();
  private final AtomicBoolean growing = new AtomicBoolean();

  /** Opens the first objects on the calling thread. */
  Pool(Supplier<T> opener, int first, Executor background) {
    this.opener = opener;
    this.background = background;
    for (int i = 0; i < first; i++) {
      add();
    }
  }

  int size() {
    return size.get();
  }

  /** Returns an object that must be given back, or null if the deadline passes first. */
  @Nullable T take(Deadline deadline) {
    T ready = idle.pollFirst();
    if (ready != null) {
      return ready;
    }
    waiting.incrementAndGet();
    try {
      grow();
      return idle.pollFirst(deadline.left().toNanos(), TimeUnit.NANOSECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException("Stopped waiting for an evaluator");
    } finally {
      waiting.decrementAndGet();
    }
  }

  /** The last to be given back is the next to be lent, because its memory is still cached. */
  void giveBack(T lent) {
    idle.addFirst(lent);
  }

  private void add() {
    idle.addLast(opener.get());
    size.incrementAndGet();
  }

  private void grow() {
    if (waiting.get() > idle.size() && growing.compareAndSet(false, true)) {
      background.execute(
          () -> {
            try {
              add();
            } catch (RuntimeException failure) {
              LOG.warn("Cannot open another evaluator", failure);
              return;
            } finally {
              growing.set(false);
            }
            grow();
          });
    }
  }
}
