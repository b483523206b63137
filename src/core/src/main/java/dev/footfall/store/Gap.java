package dev.footfall.store;

import java.io.Serializable;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Set;

/**
 * Records of a topic that a pipeline has never read. It is stored as JSON.
 *
 * @param upTo the offsets at which reading went on
 * @param time when the last of those records arrived; {@link Long#MIN_VALUE} if history has their
 *     events all the same
 * @param coveredBy the earliest cut-over of a backfill that makes up for them
 * @param beginning whether they lie before all that the pipeline has read. A feature with no lower
 *     time bound starts after such a gap, and lacks nothing
 */
public record Gap(
    String origin, Map<Integer, Long> upTo, long time, long coveredBy, boolean beginning)
    implements Serializable {
  /**
   * For records that retention has taken from some partitions, whose oldest records now have these
   * timestamps.
   */
  public static Gap ofRetention(
      String origin,
      Map<Integer, Long> upTo,
      Set<Integer> partitions,
      Map<Integer, Long> oldestTimes,
      boolean beginning) {
    long now = System.currentTimeMillis();
    LongSummaryStatistics times =
        partitions.stream()
            .mapToLong(partition -> Math.min(now, oldestTimes.getOrDefault(partition, now)))
            .summaryStatistics();
    // Retention cuts all partitions at about one time, and a quiet one's oldest record may be far
    // later.
    return new Gap(
        origin, upTo, times.getMax(), beginning ? times.getMin() : times.getMax(), beginning);
  }
}
