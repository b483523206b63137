package dev.footfall.store.meta;

import dev.footfall.event.Limits;
import dev.footfall.time.TimeWindow;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.Objects;

/**
 * How far back some of a history is known to be whole. Each instant is the latest event time that a
 * missing event can have, or {@link Long#MIN_VALUE} if none is missing for that reason.
 *
 * @param beginning for records from before the pipeline began to read
 * @param lost for records that Kafka deleted before they were read
 * @param expired for events that have outlived the event table's TTL
 */
public record Completeness(long beginning, long lost, long expired) implements Serializable {
  /** For the history's gaps, which state and stored events lack alike. */
  public static Completeness ofGaps(History history) {
    long beginning = Long.MIN_VALUE;
    long lost = Long.MIN_VALUE;
    List<StoredStream.Load> loads =
        history.loads().stream().map(StoredStream::load).filter(Objects::nonNull).toList();
    for (Gap gap : history.gaps()) {
      if (gap.from() == Gap.BEGINNING) {
        beginning = Math.max(beginning, gap.latestMissing(loads));
      } else {
        lost = Math.max(lost, gap.latestMissing(loads));
      }
    }
    return new Completeness(beginning, lost, Long.MIN_VALUE);
  }

  /** For the stored events in the extent, under this TTL. */
  public static Completeness ofExpiry(History history, HistoryExtent extent, Duration ttl) {
    return ofExpiry(history, extent, HistoryExtent.NONE, 0, ttl);
  }

  /**
   * The same for those that are not in {@code held}, which is what a job had read at the wall time
   * {@code heldAt}.
   */
  public static Completeness ofExpiry(
      History history, HistoryExtent extent, HistoryExtent held, long heldAt, Duration ttl) {
    long horizon =
        Math.max(history.reader().expiredBefore(), System.currentTimeMillis() - ttl.toMillis());
    long expired =
        extent.segmentsBeyond(held, history).stream()
                .anyMatch(segment -> Math.max(segment.since(), heldAt) < horizon)
            ? horizon + Limits.FUTURE_MILLIS
            : Long.MIN_VALUE;
    for (StoredStream stream : history.loads()) {
      StoredStream.Load load = Objects.requireNonNull(stream.load());
      if (load.at() < horizon
          && extent.whole().contains(stream.origin())
          && !held.whole().contains(stream.origin())) {
        expired = Math.max(expired, load.last());
      }
    }
    return new Completeness(Long.MIN_VALUE, Long.MIN_VALUE, expired);
  }

  public Completeness and(Completeness other) {
    return new Completeness(
        Math.max(beginning, other.beginning),
        Math.max(lost, other.lost),
        Math.max(expired, other.expired));
  }

  /**
   * The first instant at which the window lacks nothing; {@link TimeWindow#NEVER} if there is none.
   */
  public long completeFrom(TimeWindow window) {
    long latest =
        Math.max(Math.max(lost, expired), window.lower().isEmpty() ? Long.MIN_VALUE : beginning);
    return latest == Long.MIN_VALUE ? latest : window.leaves(latest);
  }
}
