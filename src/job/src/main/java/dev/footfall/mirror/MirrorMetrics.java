package dev.footfall.mirror;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/** What one subtask has done for the mirror of one view. It is safe for use by many threads. */
public final class MirrorMetrics {
  private final AtomicLong written = new AtomicLong();
  private final AtomicLong copied = new AtomicLong();
  private final AtomicLong generations = new AtomicLong();
  private final AtomicLong failures = new AtomicLong();
  private volatile long currentAtNanos = System.nanoTime();
  private volatile boolean behind = true;
  private volatile boolean open;
  private volatile boolean complete;

  public long rowsWritten() {
    return written.get();
  }

  public long rowsCopied() {
    return copied.get();
  }

  /** How many generations the subtask has begun, counting each shard. */
  public long generations() {
    return generations.get();
  }

  public long failures() {
    return failures.get();
  }

  /** For how long Redis has lacked a row that went to HBase, or has had no session. */
  public long lagMillis() {
    return behind ? TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - currentAtNanos) : 0;
  }

  /** Whether every shard has a gate, so that readers use its rows. */
  public boolean isOpen() {
    return open;
  }

  /** Whether every shard is open and has all of HBase's rows. */
  public boolean isComplete() {
    return complete;
  }

  void written(int rows) {
    written.addAndGet(rows);
  }

  void copied(int rows) {
    copied.addAndGet(rows);
  }

  void generationBegun() {
    generations.incrementAndGet();
  }

  void failed() {
    failures.incrementAndGet();
  }

  void reached(long nanos, boolean all) {
    currentAtNanos = nanos;
    behind = !all;
  }

  void disconnected() {
    behind = true;
  }

  void gates(boolean allOpen, boolean allComplete) {
    open = allOpen;
    complete = allComplete;
  }
}
