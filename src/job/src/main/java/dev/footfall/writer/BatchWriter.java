package dev.footfall.writer;

import dev.footfall.schema.Profile;
import dev.footfall.store.Store;
import dev.footfall.store.hbase.RowWrite;
import dev.footfall.store.hbase.StoreSettings;
import dev.footfall.writer.WriteBuffer.Batch;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongSupplier;
import org.apache.hadoop.hbase.TableName;
import org.jspecify.annotations.Nullable;

/**
 * Writes rows to one table in the background. One thread calls {@link #write} and {@link #flush};
 * the writer's own thread stamps batches in the order in which their rows were written, and sends
 * them. A later batch has a higher stamp, so batches may land in any order.
 */
final class BatchWriter implements AutoCloseable {
  private static final long STAMP_POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

  private record Stamped(Batch batch, long stamp) {}

  private final BatchSender sender;
  private final CellTimestamps stamps;
  private final WriteObserver observer;
  private final Thread thread;

  /** Guards the fields below. */
  private final ReentrantLock lock = new ReentrantLock();

  private final Condition maybeDue = lock.newCondition();
  private final Condition progressed = lock.newCondition();
  private final WriteBuffer backlog;
  private boolean flushing;
  private boolean closed;
  private @Nullable RuntimeException failure;

  private BatchWriter(
      BatchSender sender, CellTimestamps stamps, WriteBuffer backlog, WriteObserver observer) {
    this.sender = sender;
    this.stamps = stamps;
    this.backlog = backlog;
    this.observer = observer;
    this.thread = new Thread(this::dispatch, "footfall-writer " + sender.tableName());
  }

  /** Starts one of {@code writers} writers, which share the table's rate limit equally. */
  static BatchWriter start(
      Store store,
      TableName table,
      CellTimestamps stamps,
      WriteBuffer.Gap gap,
      int writers,
      WriteObserver observer) {
    BatchSender sender =
        new BatchSender(
            store.connection().getTable(table),
            store.replies(),
            store.settings().get(StoreSettings.WRITE_TIMEOUT),
            observer);
    double rowsPerSecond = (double) store.settings().get(StoreSettings.ROWS_PER_SECOND) / writers;
    return start(sender, stamps, new WriteBuffer(rowsPerSecond, gap), observer);
  }

  static BatchWriter start(
      BatchSender sender, CellTimestamps stamps, WriteBuffer backlog, WriteObserver observer) {
    BatchWriter writer = new BatchWriter(sender, stamps, backlog, observer);
    writer.thread.setDaemon(true);
    writer.thread.start();
    return writer;
  }

  /** Waits while the backlog is full. It is on the per-event path. */
  void write(RowWrite row) throws InterruptedException {
    lock.lock();
    try {
      while (healthy() && backlog.full()) {
        progressed.await();
      }
      if (backlog.add(row)) {
        maybeDue.signal();
      }
    } finally {
      lock.unlock();
    }
  }

  /** Returns when HBase has acknowledged every earlier write. */
  void flush() throws InterruptedException {
    lock.lock();
    try {
      flushing = true;
      maybeDue.signal();
      while (healthy() && !backlog.settled()) {
        progressed.await();
      }
    } finally {
      flushing = false;
      lock.unlock();
    }
  }

  long bufferedBytes() {
    return read(backlog::bytes);
  }

  long longestWaitMillis() {
    return TimeUnit.NANOSECONDS.toMillis(read(() -> backlog.longestWait(System.nanoTime())));
  }

  private long read(LongSupplier figure) {
    lock.lock();
    try {
      return figure.getAsLong();
    } finally {
      lock.unlock();
    }
  }

  /** Abandons what is not yet acknowledged. No stamp is taken after it returns. */
  @Override
  public void close() {
    change(() -> closed = true);
    sender.close();
  }

  /** Throws unless the writer can go on. */
  private boolean healthy() {
    if (failure != null) {
      throw failure;
    }
    if (closed) {
      throw new IllegalStateException("The writer of " + sender.tableName() + " is closed");
    }
    return true;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The callback takes both outcomes.
  private void dispatch() {
    try {
      for (Stamped next = awaitBatch(); next != null; next = awaitBatch()) {
        Batch batch = next.batch();
        sender
            .send(batch.rows(), next.stamp())
            .whenComplete((nothing, error) -> finished(batch, error));
      }
    } catch (InterruptedException | RuntimeException | Error e) {
      fail(e);
    }
  }

  /** The next batch, or null once the writer has ended. */
  private @Nullable Stamped awaitBatch() throws InterruptedException {
    lock.lock();
    try {
      while (!closed && failure == null) {
        long now = System.nanoTime();
        long nanos = backlog.nanosUntilDue(now, flushing);
        OptionalLong stamp = nanos <= 0 ? stamps.next() : OptionalLong.empty();
        if (stamp.isPresent()) {
          progressed.signal();
          return new Stamped(backlog.take(now), stamp.getAsLong());
        }
        maybeDue.awaitNanos(nanos <= 0 ? STAMP_POLL_NANOS : nanos);
      }
      return null;
    } finally {
      lock.unlock();
    }
  }

  private void finished(Batch batch, @Nullable Throwable error) {
    if (error == null) {
      change(() -> backlog.acknowledge(batch));
      long now = System.currentTimeMillis();
      batch.rows().stream()
          .filter(row -> row.eventAt() != Profile.NO_EVENT)
          .forEach(row -> observer.fresh(now - row.eventAt()));
    } else {
      fail(error);
    }
  }

  private void fail(Throwable error) {
    change(
        () -> {
          if (failure == null && !closed) {
            failure = error instanceof RuntimeException e ? e : new IllegalStateException(error);
            observer.failed(failure);
          }
        });
  }

  private void change(Runnable change) {
    lock.lock();
    try {
      change.run();
      maybeDue.signal();
      progressed.signal();
    } finally {
      lock.unlock();
    }
  }
}
