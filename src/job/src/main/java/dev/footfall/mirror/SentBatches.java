package dev.footfall.mirror;

import dev.footfall.schema.Profile;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Passes a writer's batches to the mirror in the order in which they were sent to HBase, each once
 * HBase has acknowledged it and all before it. The writer's side never blocks: if too much is
 * waiting, it is dropped. It is safe for use by many threads.
 */
public final class SentBatches {
  private static final long MAX_BYTES = 64 << 20;

  /** A write counts only its changed cells, but the mirror holds on to every value of its row. */
  private static final long VALUE_BYTES = 24;

  /** One batch that has been sent to HBase. */
  public final class Batch {
    final long timestamp;
    final long sentNanos = System.nanoTime();
    private long bytes;
    private @Nullable List<Profile> profiles;
    private long cellLimit;

    /** Whether a later batch was dropped, which may have replaced this one's rows. */
    private boolean overtaken;

    private Batch(long timestamp, long bytes) {
      this.timestamp = timestamp;
      this.bytes = bytes;
    }

    /**
     * Reports the rows that HBase now holds.
     *
     * @param limit the size above which a cell is stored as NULL
     */
    public void acknowledged(List<Profile> stored, long limit) {
      long values = stored.stream().mapToLong(profile -> profile.values().length).sum();
      synchronized (SentBatches.this) {
        profiles = stored;
        cellLimit = limit;
        bytes += VALUE_BYTES * values;
        waitingBytes += bytes;
        if (overtaken || waitingBytes > MAX_BYTES) {
          drop();
        }
        SentBatches.this.notifyAll();
      }
    }

    List<Profile> profiles() {
      return Objects.requireNonNull(profiles);
    }

    long cellLimit() {
      return cellLimit;
    }
  }

  /**
   * The batches that are next.
   *
   * @param afterLoss whether rows before them were dropped
   * @param upToNanos the {@link System#nanoTime} before which no other batch was sent
   * @param settled whether there is no other batch
   */
  record Taken(List<Batch> batches, boolean afterLoss, long upToNanos, boolean settled) {}

  private final Deque<Batch> batches = new ArrayDeque<>();
  private long waitingBytes;
  private boolean dropped;

  /** Must be called before the batch is sent, and in the order of the timestamps. */
  public synchronized Batch sending(long timestamp, long bytes) {
    Batch batch = new Batch(timestamp, bytes);
    batches.add(batch);
    return batch;
  }

  /** Waits a while for a batch, unless one is ready. */
  synchronized void await(long nanos) throws InterruptedException {
    long end = System.nanoTime() + nanos;
    for (long left = nanos; left > 0 && !hasNext(); left = end - System.nanoTime()) {
      TimeUnit.NANOSECONDS.timedWait(this, left);
    }
  }

  synchronized Taken take() {
    List<Batch> ready = new ArrayList<>();
    while (hasNext()) {
      waitingBytes -= batches.element().bytes;
      ready.add(batches.remove());
    }
    boolean afterLoss = dropped;
    dropped = false;
    long upTo = batches.isEmpty() ? System.nanoTime() : batches.element().sentNanos;
    return new Taken(ready, afterLoss, upTo, batches.isEmpty());
  }

  private boolean hasNext() {
    return !batches.isEmpty() && batches.element().profiles != null;
  }

  private void drop() {
    long latest =
        batches.stream()
            .filter(batch -> batch.profiles != null)
            .mapToLong(batch -> batch.timestamp)
            .max()
            .orElseThrow();
    batches.removeIf(batch -> batch.profiles != null);
    batches.forEach(batch -> batch.overtaken |= batch.timestamp < latest);
    waitingBytes = 0;
    dropped = true;
  }
}
