package dev.footfall.pipeline.intake;

import dev.footfall.pipeline.source.TopicProbe;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A task's watermark and whether it is quiet. The watermark is the least of its partitions' newest
 * event times, leaving out those that the brokers have just confirmed to be read to their end.
 */
final class TaskProgress {
  /** How long an answer from the brokers vouches for a partition. */
  private static final long FRESH_MILLIS = 2_000;

  /** How long a task waits for its first partition before it takes it that it has none. */
  private static final long ASSIGNMENT_MILLIS = 5_000;

  /** The progress at one moment. */
  record Reading(long watermark, boolean quiet, long lag) {}

  private final Map<Integer, PartitionProgress> partitions = new HashMap<>();
  private final long startedAt;

  TaskProgress(long startedAt) {
    this.startedAt = startedAt;
  }

  PartitionProgress partition(int number, long nextOffset) {
    PartitionProgress partition = partitions.get(number);
    if (partition == null) {
      partition = new PartitionProgress(nextOffset);
      partitions.put(number, partition);
    }
    return partition;
  }

  Map<Integer, PartitionProgress> partitions() {
    return partitions;
  }

  Reading read(TopicProbe.@Nullable Answer answer, long wall) {
    Map<Integer, TopicProbe.Extent> extents = answer == null ? Map.of() : answer.partitions();
    long askedAt = answer == null ? 0 : answer.askedAt();
    long least = Long.MAX_VALUE;
    long greatest = Long.MIN_VALUE;
    long lag = 0;
    for (Map.Entry<Integer, PartitionProgress> entry : partitions.entrySet()) {
      PartitionProgress partition = entry.getValue();
      TopicProbe.Extent extent = extents.get(entry.getKey());
      boolean drained = extent != null && extent.drained() && extent.read() == partition.nextOffset;
      if (extent != null && !drained) {
        partition.sighted(extent.end(), askedAt);
        lag += Math.max(0, extent.end() - Math.max(0, partition.nextOffset));
      }
      if (!drained || wall - askedAt > FRESH_MILLIS) {
        least = Math.min(least, partition.newest);
      }
      greatest = Math.max(greatest, partition.newest);
    }
    if (least != Long.MAX_VALUE) {
      return new Reading(least, false, lag);
    }
    return new Reading(greatest, !partitions.isEmpty() || wall - startedAt > ASSIGNMENT_MILLIS, 0);
  }
}
