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
 * Records of a topic that a pipeline has never read. It is stored as JSON.
 *
 * @param upTo the offsets at which reading went on
 * @param from no earlier record is among them; {@link #BEGINNING} if they lie before all that the
 *     pipeline has read. A feature with no lower time bound starts after such a gap, and lacks
 *     nothing
 * @param time when the last of those records arrived; {@link #HARMLESS} if history has their events
 *     all the same
 * @param coveredBy the earliest cut-over of a backfill that makes up for them
 */
public record Gap(String origin, Map<Integer, Long> upTo, long from, long time, long coveredBy)
    implements Serializable {
  public static final long BEGINNING = Long.MIN_VALUE;
  public static final long HARMLESS = Long.MIN_VALUE;

  /**
   * For records that retention has taken from some partitions, whose oldest records now have these
   * timestamps.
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
    // Retention cuts all partitions at about one time, and a quiet one's oldest record may be far
    // later.
    return new Gap(
        origin, upTo, from, times.getMax(), from == BEGINNING ? times.getMin() : times.getMax());
  }

  /**
   * The latest time that a missing event can have, given these backfills; {@link Long#MIN_VALUE} if
   * none is missing.
   */
  long latestMissing(List<StoredStream.Load> loads) {
    if (time == HARMLESS) {
      return Long.MIN_VALUE;
    }
    long latest = time + Limits.FUTURE_MILLIS;
    long needed = coveredBy;
    // Each backfill that reaches the gap's end moves that end back to its own first day.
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
