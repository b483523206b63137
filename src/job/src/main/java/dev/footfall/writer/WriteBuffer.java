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
 * A writer's unacknowledged rows, and the rule for when the next batch leaves. Waiting rows are
 * merged by key, so a batch never holds a row twice, and the slower HBase is the more is merged. A
 * full batch leaves at once. A partial one keeps a short distance from the batch before, so a lone
 * write leaves at once too while steady traffic gathers. It is not safe for use by several threads.
 */
final class WriteBuffer {
  static final long NEVER = Long.MAX_VALUE;
  static final long MOST_BYTES = 16 << 20;

  private static final int BATCH_ROWS = 1_000;
  private static final long BATCH_BYTES = 2 << 20;
  private static final int BATCHES_IN_FLIGHT = 3;
  private static final int BATCHES_WAITING = 8;

  /** The least distance between partial batches. It is doubled while one is in flight. */
  enum Gap {
    /** For rows whose freshness is the point. */
    SHORT(10),
    /** For the others, since a call to HBase costs as much as dozens of rows. */
    LONG(100);

    private final long nanos;

    Gap(long millis) {
      nanos = TimeUnit.MILLISECONDS.toNanos(millis);
    }
  }

  /** Rows that leave together, the bytes that were counted for them, and since when they wait. */
  record Batch(List<RowWrite> rows, long bytes, long since) {}

  private final Map<ByteBuffer, RowWrite> waiting = new LinkedHashMap<>();
  private final long gapNanos;
  private final int batchRows;
  private final long nanosPerRow;
  private long waitingBytes;
  private long flyingBytes;
  private final List<Batch> flying = new ArrayList<>();
  private long waitingSince;
  private long lastSent;
  private long cappedGap;

  /**
   * Under a cap a batch is a tenth of a second's rows, so that a flush stays short. 0 is no cap.
   */
  WriteBuffer(double rowsPerSecond, Gap gap) {
    gapNanos = gap.nanos;
    lastSent = System.nanoTime() - gapNanos;
    boolean capped = rowsPerSecond > 0;
    batchRows = capped ? (int) Math.min(BATCH_ROWS, Math.ceil(rowsPerSecond / 10)) : BATCH_ROWS;
    nanosPerRow = capped ? (long) (1e9 / rowsPerSecond) : 0;
  }

  /** Returns whether the next batch may now be due sooner. */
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
      earlier.absorb(write);
      waitingBytes += earlier.bytes();
    }
    return wasEmpty || hadBatch != hasFullBatch();
  }

  boolean full() {
    return bytes() >= MOST_BYTES || waiting.size() >= BATCHES_WAITING * batchRows;
  }

  boolean settled() {
    return waiting.isEmpty() && flying.isEmpty();
  }

  /** An upper bound: rows count as waiting since the queue was last empty. */
  long longestWait(long now) {
    if (!flying.isEmpty()) {
      return now - flying.get(0).since();
    }
    return waiting.isEmpty() ? 0 : now - waitingSince;
  }

  long bytes() {
    return waitingBytes + flyingBytes;
  }

  /** Not positive when a batch is due; {@link #NEVER} when waiting alone will not make one due. */
  long nanosUntilDue(long now, boolean flushing) {
    if (waiting.isEmpty() || flying.size() >= BATCHES_IN_FLIGHT) {
      return NEVER;
    }
    long gathering = flying.isEmpty() ? gapNanos : 2 * gapNanos;
    long gap = flushing || hasFullBatch() ? cappedGap : Math.max(cappedGap, gathering);
    return lastSent + gap - now;
  }

  /** Takes the oldest rows, which count as in flight until {@link #acknowledge}. */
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
    flyingBytes += bytes;
    Batch batch = new Batch(rows, bytes, waitingSince);
    flying.add(batch);

    lastSent = now;
    cappedGap = rows.size() * nanosPerRow;
    return batch;
  }

  void acknowledge(Batch batch) {
    flyingBytes -= batch.bytes();
    flying.remove(batch);
  }

  private boolean hasFullBatch() {
    return waiting.size() >= batchRows || waitingBytes >= BATCH_BYTES;
  }
}
