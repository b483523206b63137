package dev.footfall.pipeline.intake;

import dev.footfall.pipeline.source.LogPartition;
import dev.footfall.pipeline.source.TopicProbe;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Computes an intake task's watermark, which is the minimum of its partitions' watermarks.
 *
 * <p>While the brokers confirm that a partition has been read to its end, its watermark is the wall
 * clock, so windows keep expiring on an idle topic. Otherwise its watermark is the later of its
 * newest event time and the last wall time up to which it is confirmed to have been read. A backlog
 * or an outage therefore holds the watermark back.
 */
final class TaskProgress {
  /** How long the brokers' answer counts as proof that a partition has been read to its end. */
  private static final long FRESH_MILLIS = 2_000;

  /** How long a task waits for its first partition before it assumes that it will get none. */
  private static final long ASSIGNMENT_MILLIS = 5_000;

  /** The task's progress at one moment. The task is idle if it has been assigned no partition. */
  record Status(long watermark, boolean idle, long lag) {}

  private final Map<LogPartition, PartitionProgress> partitions = new HashMap<>();
  private final long startedAt;

  TaskProgress(long startedAt) {
    this.startedAt = startedAt;
  }

  PartitionProgress partition(LogPartition number, long nextOffset) {
    PartitionProgress partition = partitions.get(number);
    if (partition == null) {
      partition = new PartitionProgress(nextOffset, startedAt);
      partitions.put(number, partition);
    }
    return partition;
  }

  Map<LogPartition, PartitionProgress> partitions() {
    return partitions;
  }

  Status status(TopicProbe.@Nullable Answer answer, long wall) {
    if (partitions.isEmpty()) {
      return new Status(Long.MIN_VALUE, wall - startedAt > ASSIGNMENT_MILLIS, 0);
    }
    Map<LogPartition, TopicProbe.PartitionOffsets> extents =
        answer == null ? Map.of() : answer.partitions();
    long askedAt = answer == null ? 0 : answer.askedAt();
    long least = wall;
    long lag = 0;
    for (Map.Entry<LogPartition, PartitionProgress> entry : partitions.entrySet()) {
      PartitionProgress partition = entry.getValue();
      TopicProbe.PartitionOffsets extent = extents.get(entry.getKey());
      long left = extent == null ? 0 : partition.observe(extent, askedAt);
      lag += left;
      // If records have been read past the end that the brokers gave, more may follow them.
      boolean atEnd = extent != null && left == 0 && partition.nextOffset <= extent.end();
      if (!atEnd || wall - askedAt > FRESH_MILLIS) {
        least = Math.min(least, Math.max(partition.newest, partition.confirmedAt()));
      }
    }
    return new Status(least, false, lag);
  }
}
