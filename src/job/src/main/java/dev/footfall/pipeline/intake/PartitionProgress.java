package dev.footfall.pipeline.intake;

import dev.footfall.pipeline.source.SourceRecord;
import dev.footfall.pipeline.source.TopicProbe;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.LongConsumer;

/** What a task knows of one partition: how far it has read, and how long records have waited. */
final class PartitionProgress {
  static final long UNKNOWN = Long.MIN_VALUE;
  private static final int MOST_SIGHTINGS = 256;

  /** At a wall time, the partition was seen to reach an offset. */
  private record Sighting(long end, long wall) {}

  private final Deque<Sighting> sightings = new ArrayDeque<>();
  private final long startedAt;
  private long confirmedAt = UNKNOWN;
  private long appendedAt = UNKNOWN;
  private LongConsumer tellSource = offset -> {};

  long nextOffset;
  long newest = Long.MIN_VALUE;

  /** The records below this offset were there before the task began to read. */
  long backlog;

  /** Takes the wall time at which the task started. */
  PartitionProgress(long nextOffset, long startedAt) {
    this.nextOffset = nextOffset;
    this.startedAt = startedAt;
  }

  void assigned(SourceRecord.Assigned assignment) {
    backlog = assignment.backlog();
    tellSource = assignment.passed();
  }

  /** Notes a record, and returns the wall time since which it is known to have been there. */
  long read(long offset, long arrival) {
    nextOffset = offset + 1;
    // An arrival from before the start is the broker's. A later one may be just the time of
    // reading.
    appendedAt = arrival < startedAt ? arrival : appendedAt;
    passed(offset);
    return sightings.isEmpty() ? arrival : Math.min(arrival, sightings.getFirst().wall());
  }

  /**
   * Takes in what the brokers said at a wall time, and returns how many offsets are left to read.
   */
  long sighted(TopicProbe.Extent extent, long wall) {
    long position = Math.max(nextOffset, extent.drained() ? extent.readable() : 0);
    // A saved offset that is a commit marker's would look like lost records once retention has
    // taken it.
    if (position > nextOffset) {
      nextOffset = position;
      tellSource.accept(position);
    }
    passed(position);
    if (extent.end() <= position) {
      confirmedAt = Math.max(confirmedAt, wall);
      return 0;
    }
    if (sightings.isEmpty() || extent.end() > sightings.getLast().end()) {
      if (sightings.size() == MOST_SIGHTINGS) {
        sightings.removeLast();
      }
      sightings.addLast(new Sighting(extent.end(), wall));
    }
    return extent.end() - position;
  }

  /**
   * The last wall time at which the brokers had no record that is still unread, or {@link
   * #UNKNOWN}.
   */
  long confirmedAt() {
    return confirmedAt;
  }

  /** A wall time up to which all records have been read, or {@link #UNKNOWN}. */
  long currentAt() {
    return Math.max(confirmedAt, appendedAt);
  }

  private void passed(long offset) {
    while (!sightings.isEmpty() && sightings.getFirst().end() <= offset) {
      confirmedAt = Math.max(confirmedAt, sightings.removeFirst().wall());
    }
  }
}
