package dev.footfall.mirror;

import dev.footfall.mirror.Shard.Reply;
import dev.footfall.mirror.Shard.Status;
import dev.footfall.store.meta.KeyGroupAssignment;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One subtask's session with one shard, and the rows that the shard still lacks. A row leaves the
 * buffer only when Redis has confirmed it, or when the session ends, in which case the next one
 * begins a generation. This class is not thread-safe.
 */
final class ShardWriter {
  static final long RENEWAL_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

  /** The latest row of a key, and when the earliest that it replaces was sent to HBase. */
  private record Waiting(EncodedRow row, long sinceNanos) {}

  private final Shard shard;
  private final KeyGroupAssignment groups;
  private final long floor;
  private final MirrorMetrics metrics;

  /** The oldest is first. */
  private final Map<List<String>, Waiting> waiting = new LinkedHashMap<>();

  private long bytes;

  /** Whether the buffer has all the subtask's rows, because it has neither dropped nor sent any. */
  private boolean unbroken;

  /** The latest reply of the session, or null if there is no session. */
  private @Nullable Reply latest;

  private long session;
  private long sequence;
  private long confirmed;
  private long renewAt = System.nanoTime();

  ShardWriter(
      Shard shard, KeyGroupAssignment groups, long floor, boolean unbroken, MirrorMetrics metrics) {
    this.shard = shard;
    this.groups = groups;
    this.floor = floor;
    this.unbroken = unbroken;
    this.metrics = metrics;
  }

  Shard shard() {
    return shard;
  }

  /** Buffers a row. This is on the per-event path. */
  void add(EncodedRow row, long sentNanos) {
    Waiting earlier = waiting.putIfAbsent(row.key(), new Waiting(row, sentNanos));
    if (earlier == null) {
      bytes += row.bytes();
    } else if (row.timestamp() >= earlier.row().timestamp()) {
      bytes += row.bytes() - earlier.row().bytes();
      waiting.put(row.key(), new Waiting(row, earlier.sinceNanos()));
    }
  }

  long bytes() {
    return bytes;
  }

  boolean hasSession() {
    return latest != null;
  }

  boolean isOpen() {
    return latest != null && latest.open() && isRecent(latest);
  }

  boolean isComplete() {
    return latest != null && latest.complete() && isOpen();
  }

  /** Returns the earlier of this nanoTime and the time at which the oldest row went to HBase. */
  long oldest(long nanos) {
    return waiting.isEmpty() ? nanos : waiting.values().iterator().next().sinceNanos();
  }

  boolean isDue(long now) {
    return !waiting.isEmpty() || now - renewAt >= 0;
  }

  boolean isDrained() {
    return waiting.isEmpty();
  }

  /** Drops the buffer and ends the session. */
  void lose() {
    clear();
    latest = null;
    unbroken = false;
  }

  /**
   * Makes one call, to begin a session or to send rows. Returns false if the shard refused it.
   *
   * @param upToNanos the time before which all rows that went to HBase have been added
   */
  boolean step(long upToNanos) {
    return latest == null ? join() : write(latest, upToNanos);
  }

  /**
   * Closes the gate. If the shard has all the subtask's rows, it lets the next writer keep the
   * generation.
   *
   * @param lastTimestamp the subtask's last cell timestamp, or -1 if some rows were not added
   */
  void leave(long lastTimestamp) {
    if (latest != null) {
      latest = null;
      long stopped = waiting.isEmpty() ? lastTimestamp : -1;
      shard.call("leave", groups.firstGroup(), session, confirmed, ++sequence, stopped);
    }
  }

  private boolean join() {
    session = Shard.newId();
    Reply reply =
        shard.call(
            "join", groups.firstGroup(), groups.lastGroup(), floor, session, unbroken ? 1 : 0);
    if (reply.status() == Status.REFUSED) {
      return false;
    }
    if (reply.status() == Status.BEGUN) {
      // HBase had these rows before the generation began, so its copy will find them.
      clear();
      metrics.generationBegun();
    }
    unbroken = false;
    latest = reply;
    sequence = 0;
    confirmed = 0;
    renewAt = reply.received();
    return true;
  }

  private boolean write(Reply known, long upToNanos) {
    List<EncodedRow> rows = new ArrayList<>();
    long size = 0;
    long covered = upToNanos;
    for (Waiting next : waiting.values()) {
      if (rows.size() == Shard.ROWS_PER_CALL || size >= Shard.BYTES_PER_CALL) {
        covered = next.sinceNanos();
        break;
      }
      rows.add(next.row());
      size += next.row().bytes();
    }
    long now = System.nanoTime();
    boolean renews = now - renewAt >= 0;
    Reply reply =
        shard.store(
            "write",
            rows,
            known.generation(),
            groups.firstGroup(),
            session,
            confirmed,
            ++sequence,
            known.generation(),
            known.timeAt(now + ShardScript.LEASE.toNanos()),
            renews ? known.timeAt(covered) : 0);
    latest = reply;
    if (reply.status() == Status.OK) {
      rows.forEach(row -> waiting.remove(row.key()));
      bytes -= size;
      confirmed = sequence;
      renewAt = renews ? now + RENEWAL_NANOS : renewAt;
      metrics.written(rows.size());
    } else if (reply.status() == Status.LOST) {
      lose();
    }
    // Another subtask's new generation only calls for the same rows again.
    return reply.status() != Status.REFUSED || reply.generation() != known.generation();
  }

  private void clear() {
    waiting.clear();
    bytes = 0;
  }

  private static boolean isRecent(Reply reply) {
    return System.nanoTime() - reply.received() < ShardScript.LEASE.toNanos();
  }
}
