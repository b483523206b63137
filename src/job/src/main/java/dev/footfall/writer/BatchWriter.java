package dev.footfall.writer;

import dev.footfall.mirror.SentBatches;
import dev.footfall.schema.Profile;
import dev.footfall.store.Store;
import dev.footfall.store.hbase.RowWrite;
import dev.footfall.store.hbase.StoreSettings;
import dev.footfall.writer.WriteBuffer.Batch;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongSupplier;
import org.apache.hadoop.hbase.TableName;
import org.jspecify.annotations.Nullable;

/**
 * Writes rows to one table in the background. One thread calls {@link #write} and {@link
 * #startFlush}. The writer's own thread takes batches from the buffer in write order, gives each a
 * cell timestamp and sends it. With leased timestamps, a later batch always has a higher timestamp,
 * so batches may reach HBase in any order.
 */
final class BatchWriter implements AutoCloseable {
  private static final long TIMESTAMP_POLL_NANOS = TimeUnit.MILLISECONDS.toNanos(1);

  private record TimestampedBatch(
      Batch batch, long timestamp, SentBatches.@Nullable Batch mirrored) {}

  private final BatchSender sender;
  private final CellTimestamps timestamps;
  private final WriteObserver observer;
  private final Thread thread;

  /** Guards the fields below. */
  private final ReentrantLock lock = new ReentrantLock();

  private final Condition maybeDue = lock.newCondition();
  private final Condition progressed = lock.newCondition();
  private final WriteBuffer buffer;

  private @Nullable SentBatches mirror;
  private boolean closed;
  private @Nullable RuntimeException failure;

  private BatchWriter(
      BatchSender sender, CellTimestamps timestamps, WriteBuffer buffer, WriteObserver observer) {
    this.sender = sender;
    this.timestamps = timestamps;
    this.buffer = buffer;
    this.observer = observer;
    this.thread = new Thread(this::dispatch, "footfall-writer " + sender.tableName());
  }

  /**
   * Starts a writer. The table's rate limit is divided equally among {@code writers} parallel
   * writers.
   */
  static BatchWriter start(
      Store store,
      TableName table,
      CellTimestamps timestamps,
      WriteBuffer.Batching batching,
      int writers,
      WriteObserver observer) {
    BatchSender sender =
        new BatchSender(
            store.connection().getTable(table),
            store.calls(),
            store.settings().get(StoreSettings.WRITE_TIMEOUT),
            observer);
    double rowsPerSecond = (double) store.settings().get(StoreSettings.ROWS_PER_SECOND) / writers;
    return start(sender, timestamps, new WriteBuffer(rowsPerSecond, batching), observer);
  }

  static BatchWriter start(
      BatchSender sender, CellTimestamps timestamps, WriteBuffer buffer, WriteObserver observer) {
    BatchWriter writer = new BatchWriter(sender, timestamps, buffer, observer);
    writer.thread.setDaemon(true);
    writer.thread.start();
    return writer;
  }

  /** Reports every batch to the mirror. Each row must then have its {@link RowWrite#profile}. */
  void reportTo(SentBatches batches) {
    updateAndSignal(() -> mirror = batches);
  }

  /** Buffers a row, and blocks while the buffer is full. This is on the per-event path. */
  void write(RowWrite row) throws InterruptedException {
    lock.lock();
    try {
      while (checkHealthy() && buffer.isFull()) {
        progressed.await();
      }
      if (buffer.add(row)) {
        maybeDue.signal();
      }
    } finally {
      lock.unlock();
    }
  }

  AsyncRowWriter.Flush startFlush() {
    lock.lock();
    try {
      long rows = buffer.startFlush();
      maybeDue.signal();
      return () -> awaitAcknowledged(rows);
    } finally {
      lock.unlock();
    }
  }

  private void awaitAcknowledged(long rows) throws InterruptedException {
    lock.lock();
    try {
      while (failure != null || buffer.acknowledged() < rows) {
        checkHealthy();
        progressed.await();
      }
    } finally {
      lock.unlock();
    }
  }

  long bufferedBytes() {
    return read(buffer::bytes);
  }

  long longestWaitMillis() {
    return TimeUnit.NANOSECONDS.toMillis(read(() -> buffer.longestWait(System.nanoTime())));
  }

  private long read(LongSupplier metric) {
    lock.lock();
    try {
      return metric.getAsLong();
    } finally {
      lock.unlock();
    }
  }

  /**
   * Abandons the writes that are not yet acknowledged. The writer takes no timestamp after this
   * returns, so the caller may then release the lease.
   */
  @Override
  public void close() {
    updateAndSignal(() -> closed = true);
    sender.close();
  }

  /**
   * Throws if the writer has failed or is closed. Returns true otherwise, for use in a loop
   * condition.
   */
  private boolean checkHealthy() {
    if (failure != null) {
      throw failure;
    }
    if (closed) {
      throw new IllegalStateException("The writer of " + sender.tableName() + " is closed");
    }
    return true;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The callback handles both success and failure.
  private void dispatch() {
    try {
      for (TimestampedBatch next = awaitBatch(); next != null; next = awaitBatch()) {
        TimestampedBatch sent = next;
        sender
            .send(sent.batch().rows(), sent.timestamp())
            .whenComplete((nothing, error) -> finished(sent, error));
      }
    } catch (InterruptedException | RuntimeException | Error e) {
      fail(e);
    }
  }

  /**
   * Waits until a batch is due and a timestamp is available. Returns null if the writer has failed
   * or is closed.
   */
  private @Nullable TimestampedBatch awaitBatch() throws InterruptedException {
    lock.lock();
    try {
      while (!closed && failure == null) {
        long now = System.nanoTime();
        long nanos = buffer.nanosUntilDue(now);
        OptionalLong timestamp = nanos <= 0 ? timestamps.next() : OptionalLong.empty();
        if (timestamp.isPresent()) {
          progressed.signalAll();
          Batch batch = buffer.take(now);
          long at = timestamp.getAsLong();
          return new TimestampedBatch(
              batch, at, mirror == null ? null : mirror.sending(at, batch.bytes()));
        }
        maybeDue.awaitNanos(nanos <= 0 ? TIMESTAMP_POLL_NANOS : nanos);
      }
      return null;
    } finally {
      lock.unlock();
    }
  }

  private void finished(TimestampedBatch sent, @Nullable Throwable error) {
    if (error == null) {
      Batch batch = sent.batch();
      if (sent.mirrored() != null) {
        // This comes first, so that the mirror has every row by the end of a flush.
        List<Profile> stored =
            batch.rows().stream()
                .filter(SizeLimits::isStorable)
                .map(row -> Objects.requireNonNull(row.profile()))
                .toList();
        sent.mirrored().acknowledged(stored, sender.cellLimit());
      }
      updateAndSignal(() -> buffer.acknowledge(batch));
      long now = System.currentTimeMillis();
      batch.rows().stream()
          .filter(row -> row.eventAt() != Profile.NO_EVENT)
          .forEach(row -> observer.freshness(now - row.eventAt()));
    } else {
      fail(error);
    }
  }

  private void fail(Throwable error) {
    updateAndSignal(
        () -> {
          if (failure == null && !closed) {
            failure = error instanceof RuntimeException e ? e : new IllegalStateException(error);
            observer.failed(failure);
          }
        });
  }

  private void updateAndSignal(Runnable update) {
    lock.lock();
    try {
      update.run();
      maybeDue.signal();
      progressed.signalAll();
    } finally {
      lock.unlock();
    }
  }
}
