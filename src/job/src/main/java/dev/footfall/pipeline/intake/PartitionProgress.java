package dev.footfall.pipeline.intake;

import dev.footfall.pipeline.source.SourceRecord;
import dev.footfall.pipeline.source.TopicProbe;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Tracks how far a task has read one partition, and how long the partition's records have waited.
 *
 * <p>A record need not say when it reached Kafka. The class therefore remembers the end offsets
 * that the brokers reported and the wall time of each report. Once the task has read up to such an
 * offset, it has read everything that the partition held at that time.
 */
final class PartitionProgress {
  static final long UNKNOWN = Long.MIN_VALUE;
  private static final int MAX_REPORTED_ENDS = 256;

  /** An end offset that the brokers reported at a wall time. */
  private record ReportedEnd(long end, long wall) {}

  private final Deque<ReportedEnd> reportedEnds = new ArrayDeque<>();
  private final long startedAt;
  private long confirmedAt = UNKNOWN;
  private long appendedAt = UNKNOWN;
  private long committedAt = UNKNOWN;
  private byte @Nullable [] lastKey;
  private LongConsumer advanceSource = offset -> {};

  long nextOffset;
  long newest = Long.MIN_VALUE;

  /** The records below this offset were there before the task began to read. */
  long backlog;

  /** Creates the tracker. {@code startedAt} is the wall time at which the task started. */
  PartitionProgress(long nextOffset, long startedAt) {
    this.nextOffset = nextOffset;
    this.startedAt = startedAt;
  }

  void assigned(SourceRecord.Assigned assignment) {
    backlog = assignment.backlogEnd();
    advanceSource = assignment.advanceOffset();
  }

  /**
   * Returns whether offsets are missing before a record, and the one before those had another key.
   * Call this for each record, before {@link #read}.
   */
  boolean followsHole(long offset, byte @Nullable [] key) {
    boolean hole = offset > nextOffset && !Arrays.equals(key, lastKey);
    lastKey = key;
    return hole;
  }

  /**
   * Notes a record, and returns the wall time since which it is known to have been in the topic.
   */
  long read(long offset, long arrival) {
    nextOffset = offset + 1;
    // An arrival time before the task's start must be the broker's append time. A later one may be
    // only the time at which the source read the record.
    appendedAt = arrival < startedAt ? arrival : appendedAt;
    confirmUpTo(offset);
    return reportedEnds.isEmpty() ? arrival : Math.min(arrival, reportedEnds.getFirst().wall());
  }

  /**
   * Notes what the brokers reported at a wall time, and returns how many offsets are left to read.
   */
  long observe(TopicProbe.PartitionOffsets extent, long wall) {
    long position = Math.max(nextOffset, extent.drained() ? extent.readable() : 0);
    // Move the source past commit markers. If it saved a marker's offset, records would seem to be
    // lost once Kafka's retention had deleted the marker.
    if (position > nextOffset) {
      nextOffset = position;
      advanceSource.accept(position);
    }
    confirmUpTo(position);
    if (extent.readable() <= position) {
      committedAt = wall;
    }
    if (extent.end() <= position) {
      confirmedAt = Math.max(confirmedAt, wall);
      return 0;
    }
    if (reportedEnds.isEmpty() || extent.end() > reportedEnds.getLast().end()) {
      if (reportedEnds.size() == MAX_REPORTED_ENDS) {
        reportedEnds.removeLast();
      }
      reportedEnds.addLast(new ReportedEnd(extent.end(), wall));
    }
    return extent.end() - position;
  }

  /**
   * Returns the latest wall time at which the brokers reported an end offset that the task has
   * reached, or {@link #UNKNOWN}.
   */
  long confirmedAt() {
    return confirmedAt;
  }

  /**
   * Returns a wall time such that the task has read every record appended before it, or {@link
   * #UNKNOWN}.
   */
  long currentAt() {
    return Math.max(confirmedAt, appendedAt);
  }

  /**
   * Like {@link #currentAt}, but does not wait for the records in or behind an open transaction.
   */
  long readableAt() {
    return Math.max(currentAt(), committedAt);
  }

  private void confirmUpTo(long offset) {
    while (!reportedEnds.isEmpty() && reportedEnds.getFirst().end() <= offset) {
      confirmedAt = Math.max(confirmedAt, reportedEnds.removeFirst().wall());
    }
  }
}
