package dev.footfall.store.meta;

import dev.footfall.event.Limits;
import dev.footfall.time.TimeWindow;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.Objects;

/**
 * Says up to what time a part of a pipeline's history may lack events, for each of three reasons.
 * Each component is the latest event time that a missing event can have, or {@link Long#MIN_VALUE}
 * if no event is missing for that reason.
 *
 * @param beginning for records from before the pipeline began to read
 * @param lost for records that Kafka deleted before they were read
 * @param expired for stored events that HBase has removed because of the table's TTL
 */
public record Completeness(long beginning, long lost, long expired) implements Serializable {
  /** Accounts for the history's gaps, which affect both the job's state and the stored events. */
  public static Completeness ofGaps(History history) {
    long beginning = Long.MIN_VALUE;
    long lost = Long.MIN_VALUE;
    List<StoredStream.Load> loads =
        history.loads().stream().map(StoredStream::load).filter(Objects::nonNull).toList();
    // A keyed table's backfill stands for all that came before the topic's first record.
    boolean hasBeginning = history.keyed() && !loads.isEmpty();
    for (Gap gap : history.gaps()) {
      if (gap.from() == Gap.BEGINNING) {
        beginning = hasBeginning ? beginning : Math.max(beginning, gap.latestMissing(loads));
      } else {
        lost = Math.max(lost, gap.latestMissing(loads));
      }
    }
    return new Completeness(beginning, lost, Long.MIN_VALUE);
  }

  /** Accounts for the stored events in the extent that have expired under this TTL. */
  public static Completeness ofExpiry(History history, HistoryExtent extent, Duration ttl) {
    return ofExpiry(history, extent, HistoryExtent.NONE, 0, ttl);
  }

  /**
   * Accounts for the expired events that are in {@code extent} but not in {@code held}, which is
   * what a job had read by the wall-clock time {@code heldAt}.
   */
  public static Completeness ofExpiry(
      History history, HistoryExtent extent, HistoryExtent held, long heldAt, Duration ttl) {
    if (history.keyed()) {
      // A key's current version never expires.
      return new Completeness(Long.MIN_VALUE, Long.MIN_VALUE, Long.MIN_VALUE);
    }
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
   * Returns the first as-of time at which the window lacks no events, or {@link TimeWindow#NEVER}
   * if it always will lack some.
   */
  public long completeFrom(TimeWindow window) {
    long latest =
        Math.max(Math.max(lost, expired), window.lower().isEmpty() ? Long.MIN_VALUE : beginning);
    return latest == Long.MIN_VALUE ? latest : window.leaves(latest);
  }
}
