package dev.footfall.bench;

import dev.footfall.event.RawRecord;
import dev.footfall.pipeline.topic.Publisher;
import java.time.Clock;
import java.util.Iterator;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/**
 * Publishes the standard traffic at a steady rate from a background thread. The event times come
 * from a clock.
 */
final class LiveLoad implements AutoCloseable {
  private static final long PAUSE_NANOS = 5_000_000;

  private final long start = System.nanoTime();
  private final AtomicLong sent = new AtomicLong();
  private final CompletableFuture<Void> sending;
  private volatile boolean stopped;

  /** Starts sending. The publisher is closed when the sending ends. */
  LiveLoad(Publisher publisher, Clock clock, double eventsPerSecond) {
    sending =
        CompletableFuture.runAsync(
            () -> send(publisher, clock, eventsPerSecond),
            task -> new Thread(task, "footfall-bench-load").start());
  }

  /** Returns the rate that was actually achieved, in events per second. */
  double rate() {
    return sent.get() * 1e9 / (System.nanoTime() - start);
  }

  private void send(Publisher publisher, Clock clock, double eventsPerSecond) {
    Iterator<RawRecord> events = Workload.TRAFFIC.live(clock);

    try (publisher) {
      while (!stopped) {
        for (double due = (System.nanoTime() - start) / 1e9 * eventsPerSecond;
            sent.get() < due;
            sent.incrementAndGet()) {
          RawRecord event = events.next();
          publisher.send(Workload.user(event), event);
        }
        LockSupport.parkNanos(PAUSE_NANOS);
      }
      publisher.flush();
    }
  }

  @Override
  public void close() {
    stopped = true;
    sending.join();
  }
}
