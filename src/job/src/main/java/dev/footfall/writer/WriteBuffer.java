package dev.footfall.writer;

import dev.footfall.store.hbase.RowWrite;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * Holds a writer's unacknowledged rows, and decides when the next batch is due. Waiting writes to
 * the same row are merged, so a batch never contains a row twice, and a slower HBase leads to more
 * merging.
 *
 * <p>A full batch is due at once. A partial batch is due a short interval after the previous batch.
 * A single write after a pause is therefore sent immediately, while steady traffic is collected
 * into batches. This class is not thread-safe.
 */
final class WriteBuffer {
  static final long NEVER = Long.MAX_VALUE;
  static final long MAX_BYTES = 16 << 20;

  private static final int BATCH_ROWS = 1_000;
  private static final long BATCH_BYTES = 2 << 20;
  private static final int BATCHES_WAITING = 8;

  /**
   * The minimum time between a partial batch and the batch before it. The time is doubled while a
   * batch is in flight. Also how many batches may be in flight.
   */
  enum Batching {
    /** For profiles, where latency matters most. */
    PROMPT(10, 3),
    /**
     * For events and index rows, where larger batches matter more: one call to HBase costs as much
     * as dozens of rows.
     */
    LARGE(100, 3),
    /** For versions whose readers take one row as a sign that the earlier ones are stored. */
    IN_ORDER(100, 1);

    private final long nanos;
    private final int maxInFlight;

    Batching(long millis, int maxInFlight) {
      this.maxInFlight = maxInFlight;
      nanos = TimeUnit.MILLISECONDS.toNanos(millis);
    }
  }

  /**
   * Rows that are sent together.
   *
   * @param bytes the memory that the buffer counted for the rows
   * @param since the {@link System#nanoTime} from which the rows count as waiting
   * @param rowsBefore how many rows the earlier batches had
   */
  record Batch(List<RowWrite> rows, long bytes, long since, long rowsBefore) {}

  private final Map<ByteBuffer, RowWrite> waiting = new LinkedHashMap<>();
  private final long intervalNanos;
  private final int maxInFlight;
  private final int batchRows;
  private final long nanosPerRow;
  private long waitingBytes;
  private long inFlightBytes;
  private final List<Batch> inFlight = new ArrayList<>();
  private long waitingSince;
  private long lastSent;
  private long rateLimitNanos;

  /** Rows are taken in order, so a count of rows marks a point in the stream of writes. */
  private long taken;

  private long flushUntil;

  /**
   * Creates a buffer with a rate limit, or without one if {@code rowsPerSecond} is 0. Under a
   * limit, a batch holds a tenth of a second's rows, so that a flush does not take long.
   */
  WriteBuffer(double rowsPerSecond, Batching batching) {
    intervalNanos = batching.nanos;
    maxInFlight = batching.maxInFlight;
    lastSent = System.nanoTime() - intervalNanos;
    boolean rateLimited = rowsPerSecond > 0;
    batchRows =
        rateLimited ? (int) Math.min(BATCH_ROWS, Math.ceil(rowsPerSecond / 10)) : BATCH_ROWS;
    nanosPerRow = rateLimited ? (long) (1e9 / rowsPerSecond) : 0;
  }

  /** Adds a write. Returns true if the next batch may be due sooner as a result. */
  boolean add(RowWrite write) {
    boolean wasEmpty = waiting.isEmpty();
    if (wasEmpty) {
      waitingSince = System.nanoTime();
    }
    boolean hadBatch = hasFullBatch();
    RowWrite earlier = waiting.putIfAbsent(ByteBuffer.wrap(write.row()), write);
    if (earlier == null) {
      waitingBytes += write.bytes();
    } else {
      waitingBytes -= earlier.bytes();
      earlier.merge(write);
      waitingBytes += earlier.bytes();
    }
    return wasEmpty || hadBatch != hasFullBatch();
  }

  boolean isFull() {
    return bytes() >= MAX_BYTES || waiting.size() >= BATCHES_WAITING * batchRows;
  }

  /** Makes the waiting rows due at once. Returns what {@link #acknowledged} must reach for them. */
  long startFlush() {
    flushUntil = taken + waiting.size();
    return flushUntil;
  }

  /**
   * Returns how many rows HBase has acknowledged, counting only up to the first that it has not.
   */
  long acknowledged() {
    return inFlight.isEmpty() ? taken : inFlight.get(0).rowsBefore();
  }

  /**
   * Returns an upper bound, in nanoseconds, on how long the oldest row has waited. Every row counts
   * as waiting since the queue was last empty.
   */
  long longestWait(long now) {
    if (!inFlight.isEmpty()) {
      return now - inFlight.get(0).since();
    }
    return waiting.isEmpty() ? 0 : now - waitingSince;
  }

  long bytes() {
    return waitingBytes + inFlightBytes;
  }

  /**
   * Returns the time until the next batch is due, which is zero or negative if it is due now.
   * Returns {@link #NEVER} if a write or an acknowledgement must come first.
   */
  long nanosUntilDue(long now) {
    if (waiting.isEmpty() || inFlight.size() >= maxInFlight) {
      return NEVER;
    }
    long partialBatchDelay = inFlight.isEmpty() ? intervalNanos : 2 * intervalNanos;
    long delay =
        taken < flushUntil || hasFullBatch()
            ? rateLimitNanos
            : Math.max(rateLimitNanos, partialBatchDelay);
    return lastSent + delay - now;
  }

  /**
   * Takes the oldest rows as a batch. They count as in flight until {@link #acknowledge} is called.
   */
  Batch take(long now) {
    List<RowWrite> rows = new ArrayList<>(Math.min(batchRows, waiting.size()));
    long bytes = 0;
    Iterator<RowWrite> oldest = waiting.values().iterator();
    while (oldest.hasNext() && rows.size() < batchRows && bytes < BATCH_BYTES) {
      RowWrite row = oldest.next();
      oldest.remove();
      rows.add(row);
      bytes += row.bytes();
    }
    waitingBytes -= bytes;
    inFlightBytes += bytes;
    Batch batch = new Batch(rows, bytes, waitingSince, taken);
    taken += rows.size();
    inFlight.add(batch);

    lastSent = now;
    rateLimitNanos = rows.size() * nanosPerRow;
    return batch;
  }

  void acknowledge(Batch batch) {
    inFlightBytes -= batch.bytes();
    inFlight.removeIf(other -> other.rowsBefore() == batch.rowsBefore());
  }

  private boolean hasFullBatch() {
    return waiting.size() >= batchRows || waitingBytes >= BATCH_BYTES;
  }
}
