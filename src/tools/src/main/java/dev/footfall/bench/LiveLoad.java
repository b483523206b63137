package dev.footfall.bench;

import dev.footfall.event.RawRecord;
import dev.footfall.pipeline.topic.Publisher;
import java.time.Clock;
import java.util.Iterator;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** The usual traffic at a steady rate, stamped by a clock, from a thread of its own. */
final class LiveLoad implements AutoCloseable {
  private static final long PAUSE_NANOS = 5_000_000;

  private final long start = System.nanoTime();
  private final AtomicLong sent = new AtomicLong();
  private final CompletableFuture<Void> sending;
  private volatile boolean stopped;

  /** Takes over the publisher. */
  LiveLoad(Publisher publisher, Clock clock, double eventsASecond) {
    sending =
        CompletableFuture.runAsync(
            () -> send(publisher, clock, eventsASecond),
            task -> new Thread(task, "footfall-bench-load").start());
  }

  /** The events a second that have really been sent. */
  double rate() {
    return sent.get() * 1e9 / (System.nanoTime() - start);
  }

  private void send(Publisher publisher, Clock clock, double eventsASecond) {
    Iterator<RawRecord> events = Workload.TRAFFIC.live(clock);

    try (publisher) {
      while (!stopped) {
        for (double due = (System.nanoTime() - start) / 1e9 * eventsASecond;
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
