package dev.footfall.mirror;

import java.time.Duration;
import java.util.concurrent.TimeUnit;

/** Repeats some work on a thread of its own until it is stopped, whatever the work throws. */
final class Chore {
  private static final Duration AFTER_FAILURE = Duration.ofMillis(500);

  interface Work {
    /** Returns how long to pause before the next run. */
    Duration run() throws InterruptedException;
  }

  private final Thread thread;
  private volatile boolean stopped;

  /** The task completes the phrase "Cannot". */
  Chore(String task, MirrorMetrics metrics, Work work) {
    Trouble trouble = new Trouble(task, metrics);
    thread = new Thread(() -> repeat(work, trouble), "footfall-mirror: " + task);
    thread.setDaemon(true);
    thread.start();
  }

  /** Returns the thread, which ends soon. */
  Thread stop() {
    stopped = true;
    thread.interrupt();
    return thread;
  }

  private void repeat(Work work, Trouble trouble) {
    try {
      while (!stopped) {
        Duration pause = AFTER_FAILURE;
        try {
          pause = work.run();
        } catch (RuntimeException e) {
          trouble.report(e);
        }
        TimeUnit.NANOSECONDS.sleep(pause.toNanos());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
