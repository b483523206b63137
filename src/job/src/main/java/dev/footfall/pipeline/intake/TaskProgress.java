package dev.footfall.pipeline.intake;

import dev.footfall.pipeline.source.TopicProbe;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A task's watermark, which is the least of its partitions'. A partition's is the wall clock while
 * the brokers confirm that it is read to its end. Otherwise it is the later of its newest event
 * time and the last wall time up to which they confirm that it has been read.
 */
final class TaskProgress {
  /** How long an answer from the brokers vouches for a partition. */
  private static final long FRESH_MILLIS = 2_000;

  /** How long a task waits for its first partition before it takes it that it has none. */
  private static final long ASSIGNMENT_MILLIS = 5_000;

  /** The progress at one moment. A task is idle if it has been given no partition. */
  record Reading(long watermark, boolean idle, long lag) {}

  private final Map<Integer, PartitionProgress> partitions = new HashMap<>();
  private final long startedAt;

  TaskProgress(long startedAt) {
    this.startedAt = startedAt;
  }

  PartitionProgress partition(int number, long nextOffset) {
    PartitionProgress partition = partitions.get(number);
    if (partition == null) {
      partition = new PartitionProgress(nextOffset, startedAt);
      partitions.put(number, partition);
    }
    return partition;
  }

  Map<Integer, PartitionProgress> partitions() {
    return partitions;
  }

  Reading read(TopicProbe.@Nullable Answer answer, long wall) {
    if (partitions.isEmpty()) {
      return new Reading(Long.MIN_VALUE, wall - startedAt > ASSIGNMENT_MILLIS, 0);
    }
    Map<Integer, TopicProbe.Extent> extents = answer == null ? Map.of() : answer.partitions();
    long askedAt = answer == null ? 0 : answer.askedAt();
    long least = wall;
    long lag = 0;
    for (Map.Entry<Integer, PartitionProgress> entry : partitions.entrySet()) {
      PartitionProgress partition = entry.getValue();
      TopicProbe.Extent extent = extents.get(entry.getKey());
      long left = extent == null ? 0 : partition.sighted(extent, askedAt);
      lag += left;
      // If records have been read past the end that the brokers gave, more may follow them.
      boolean atEnd = extent != null && left == 0 && partition.nextOffset <= extent.end();
      if (!atEnd || wall - askedAt > FRESH_MILLIS) {
        least = Math.min(least, Math.max(partition.newest, partition.confirmedAt()));
      }
    }
    return new Reading(least, false, lag);
  }
}
