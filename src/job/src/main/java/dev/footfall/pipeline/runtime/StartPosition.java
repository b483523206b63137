package dev.footfall.pipeline.runtime;

import dev.footfall.config.Settings;
import dev.footfall.event.Limits;
import dev.footfall.pipeline.source.SourceStart;
import dev.footfall.pipeline.topic.Topics;
import dev.footfall.store.Store;
import dev.footfall.store.meta.Heartbeat;
import dev.footfall.store.meta.History;
import dev.footfall.store.meta.Offsets;
import java.io.Serializable;
import java.util.Map;

/**
 * Says where a job starts when it has no saved state. The job reads Kafka from these offsets, and
 * takes all earlier events from the event table. The position is worked out once, when the job is
 * submitted.
 *
 * @param offsets the first offset to read in each partition
 * @param clock where the as-of time of the views starts
 * @param history which stored events belong to the job's pipeline, or to its host
 * @param storedUntil an upper bound on the time of the events that come before {@code offsets}
 */
public record StartPosition(
    Map<Integer, Long> offsets, ViewClock.Anchor clock, History history, long storedUntil)
    implements Serializable {
  /** The position of a job that has no stored events, and so takes everything from its source. */
  public static final StartPosition BEGINNING =
      new StartPosition(Map.of(), ViewClock.Anchor.NONE, History.empty(""), Long.MIN_VALUE);

  /** Returns the position that a standalone pipeline's history records. The history must exist. */
  public static StartPosition recorded(String pipeline, Settings settings, String topic) {
    try (Topics topics = new Topics(settings);
        Store store = Store.open(settings)) {
      History history = store.catalog().histories().recorded(pipeline).orElseThrow();
      return at(history.reader().start(), ViewClock.Anchor.NONE, history, topics, topic);
    }
  }

  /**
   * Returns the position up to which a host has stored the topic's events, according to the host's
   * heartbeats. Views that start there read as little as possible from Kafka.
   */
  public static StartPosition latestOf(String host, Settings settings, String topic) {
    try (Topics topics = new Topics(settings);
        Store store = Store.open(settings)) {
      History history = store.catalog().histories().of(host);
      Map<Integer, Long> offsets =
          Offsets.max(topics.earliestOffsets(topic), history.reader().start());
      Map<Integer, Long> ends = topics.latestOffsets(topic);
      ViewClock.Anchor clock = ViewClock.Anchor.NONE;
      for (Heartbeat beat : store.catalog().heartbeats(host)) {
        if (beat.topic().equals(topic)
            && beat.offset() <= ends.getOrDefault(beat.partition(), -1L)) {
          offsets.computeIfPresent(
              beat.partition(), (partition, first) -> Math.max(first, beat.offset()));
          clock = clock.later(new ViewClock.Anchor(beat.clock(), beat.clockAt()));
        }
      }
      return at(offsets, clock, history, topics, topic);
    }
  }

  /** Returns the position of the oldest records that Kafka still has and a host has not skipped. */
  public static StartPosition earliestOf(String host, Settings settings, String topic) {
    try (Topics topics = new Topics(settings);
        Store store = Store.open(settings)) {
      History history = store.catalog().histories().of(host);
      Map<Integer, Long> offsets =
          Offsets.max(topics.earliestOffsets(topic), history.skipped(history.origin()));
      return at(offsets, ViewClock.Anchor.NONE, history, topics, topic);
    }
  }

  /** Drops the clock, for a bounded run whose as-of time must end just after its last event. */
  public StartPosition withNoClock() {
    return new StartPosition(offsets, ViewClock.Anchor.NONE, history, storedUntil);
  }

  /** Returns this position in the form that the Kafka source needs. */
  public SourceStart forSource(JobRole role) {
    return new SourceStart(
        offsets,
        history.origin(),
        history.reader().topicId(),
        role.ownsHistory() ? history.pipeline() : null,
        role.emitsEvents() && !role.ownsViews());
  }

  private static StartPosition at(
      Map<Integer, Long> offsets,
      ViewClock.Anchor clock,
      History history,
      Topics topics,
      String topic) {
    return new StartPosition(offsets, clock, history, storedUntil(history, offsets, topics, topic));
  }

  private static long storedUntil(
      History history, Map<Integer, Long> offsets, Topics topics, String topic) {
    long now = System.currentTimeMillis();
    if (history.segments().stream().anyMatch(segment -> !segment.origin().equals(history.origin()))
        || Offsets.exceeds(offsets, topics.earliestOffsets(topic))) {
      return now + Limits.FUTURE_MILLIS;
    }
    Map<Integer, Long> oldest = topics.oldestTimes(topic);
    return offsets.keySet().stream()
        .filter(partition -> Offsets.at(offsets, partition) > 0)
        .mapToLong(partition -> oldest.getOrDefault(partition, now) + Limits.FUTURE_MILLIS)
        .reduce(history.cutOver(), Math::max);
  }
}
