package dev.footfall.bench;

import dev.footfall.event.RawRecord;
import dev.footfall.pipeline.topic.Publisher;
import java.time.Clock;
import java.util.Iterator;
import java.util.concurrent.locks.LockSupport;

/** The usual traffic at a steady rate, stamped by a clock, from a thread of its own. */
final class LiveLoad implements AutoCloseable {
  private static final long PAUSE_NANOS = 5_000_000;

  private final Thread thread;
  private volatile boolean stopped;

  /** Takes over the publisher. */
  LiveLoad(Publisher publisher, Clock clock, double eventsASecond) {
    thread = new Thread(() -> send(publisher, clock, eventsASecond), "footfall-bench-load");
    thread.start();
  }

  private void send(Publisher publisher, Clock clock, double eventsASecond) {
    Iterator<RawRecord> events = Workload.TRAFFIC.live(clock);
    long start = System.nanoTime();
    long sent = 0;
    try (publisher) {
      while (!stopped) {
        for (double due = (System.nanoTime() - start) / 1e9 * eventsASecond; sent < due; sent++) {
          RawRecord event = events.next();
          publisher.send(Workload.user(event), event);
        }
        LockSupport.parkNanos(PAUSE_NANOS);
      }
      publisher.flush();
    }
  }

  @Override
  public void close() throws InterruptedException {
    stopped = true;
    thread.join();
  }
}
