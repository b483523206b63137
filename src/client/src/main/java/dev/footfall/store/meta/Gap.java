package dev.footfall.store.meta;

import dev.footfall.event.Limits;
import dev.footfall.time.Durations;
import java.io.Serializable;
import java.util.Comparator;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Set;

/**
 * A range of a topic's records that a pipeline has never read. It is stored as JSON.
 *
 * @param upTo the offsets at which the pipeline continued to read
 * @param from the earliest time of the missing records, or {@link #BEGINNING} if they precede
 *     everything that the pipeline has read. A feature with no lower time bound starts after a gap
 *     at the beginning, and so counts as complete.
 * @param time when the last missing record arrived, or {@link #HARMLESS} if the history has the
 *     records' events anyway
 * @param coveredBy the earliest cut-over time that a backfill needs in order to cover the gap
 */
public record Gap(String origin, Map<Integer, Long> upTo, long from, long time, long coveredBy)
    implements Serializable {
  public static final long BEGINNING = Long.MIN_VALUE;
  public static final long HARMLESS = Long.MIN_VALUE;

  /**
   * Returns the gap for records that Kafka's retention has deleted from some partitions.
   *
   * @param oldestTimes the Kafka timestamp of the oldest remaining record in each partition
   */
  public static Gap ofRetention(
      String origin,
      Map<Integer, Long> upTo,
      Set<Integer> partitions,
      Map<Integer, Long> oldestTimes,
      long from) {
    long now = System.currentTimeMillis();
    LongSummaryStatistics times =
        partitions.stream()
            .mapToLong(partition -> Math.min(now, oldestTimes.getOrDefault(partition, now)))
            .summaryStatistics();
    // Retention truncates all partitions at about the same time, but the oldest record of an idle
    // partition may be much later than that.
    return new Gap(
        origin, upTo, from, times.getMax(), from == BEGINNING ? times.getMin() : times.getMax());
  }

  /**
   * Returns the latest time that a missing event can have after these backfills, or {@link
   * Long#MIN_VALUE} if no event is missing.
   */
  long latestMissing(List<StoredStream.Load> loads) {
    if (time == HARMLESS) {
      return Long.MIN_VALUE;
    }
    long latest = time + Limits.FUTURE_MILLIS;
    long needed = coveredBy;
    // Each backfill that reaches the end of the gap moves that end back to the backfill's start.
    for (StoredStream.Load load :
        loads.stream()
            .sorted(Comparator.comparingLong(StoredStream.Load::cutOver).reversed())
            .toList()) {
      if (load.cutOver() >= needed && load.first() <= latest) {
        latest = load.first() - 1;
        needed = load.first() - Durations.DAY;
      }
    }
    return latest < Math.max(0, from) ? Long.MIN_VALUE : latest;
  }
}
