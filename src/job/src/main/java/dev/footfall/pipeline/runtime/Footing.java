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
import org.jspecify.annotations.Nullable;

/**
 * Says which HBase tables a job writes, and where it starts when it has no saved state.
 *
 * @param ownsViews whether its views are installed and stored
 * @param yieldsEvents if not, {@code FeatureGraph.events} is empty
 * @param start by partition, the offset at which a job with no state begins. The events below it
 *     come from the event table.
 * @param clock where the clock of a job with no state begins
 * @param host the pipeline that stores the events and dead letters, if that is another
 * @param history the stored events that are its own, or its host's
 * @param storedUntil no event below the start has a later time
 */
public record Footing(
    boolean ownsViews,
    boolean yieldsEvents,
    Map<Integer, Long> start,
    ViewClock.Anchor clock,
    @Nullable String host,
    History history,
    long storedUntil)
    implements Serializable {
  public static final Footing NO_TABLES =
      new Footing(
          false, false, Map.of(), ViewClock.Anchor.NONE, null, History.empty(""), Long.MIN_VALUE);

  /** That of a pipeline which stores everything. Its history must be on record. */
  public static Footing alone(String pipeline, Settings settings, String topic) {
    try (Topics topics = new Topics(settings);
        Store store = Store.open(settings)) {
      History history = store.catalog().histories().recorded(pipeline).orElseThrow();
      Map<Integer, Long> start = history.reader().start();
      return new Footing(
          true,
          true,
          start,
          ViewClock.Anchor.NONE,
          null,
          history,
          storedUntil(history, start, topics, topic));
    }
  }

  /** That of views which take the events that the host has stored, and the rest from the topic. */
  public static Footing beside(String host, Settings settings, String topic, boolean ownsViews) {
    try (Topics topics = new Topics(settings);
        Store store = Store.open(settings)) {
      History history = store.catalog().histories().of(host);
      Map<Integer, Long> start =
          Offsets.max(topics.earliestOffsets(topic), history.reader().start());
      Map<Integer, Long> ends = topics.latestOffsets(topic);
      ViewClock.Anchor clock = ViewClock.Anchor.NONE;
      for (Heartbeat beat : store.catalog().heartbeats(host)) {
        if (beat.topic().equals(topic)
            && beat.offset() <= ends.getOrDefault(beat.partition(), -1L)) {
          start.computeIfPresent(
              beat.partition(), (partition, first) -> Math.max(first, beat.offset()));
          clock = clock.later(new ViewClock.Anchor(beat.clock(), beat.clockAt()));
        }
      }
      return new Footing(
          ownsViews,
          false,
          start,
          clock,
          host,
          history,
          storedUntil(history, start, topics, topic));
    }
  }

  /**
   * That of a reader of the events that the host accepts, from the oldest record on. It stores
   * nothing.
   */
  public static Footing watching(String host, Settings settings, String topic) {
    try (Topics topics = new Topics(settings);
        Store store = Store.open(settings)) {
      History history = store.catalog().histories().of(host);
      Map<Integer, Long> start =
          Offsets.max(topics.earliestOffsets(topic), history.skipped(history.origin()));
      return new Footing(
          false,
          true,
          start,
          ViewClock.Anchor.NONE,
          host,
          history,
          storedUntil(history, start, topics, topic));
    }
  }

  /** For a run that ends just after its last event. */
  public Footing withNoClock() {
    return new Footing(
        ownsViews, yieldsEvents, start, ViewClock.Anchor.NONE, host, history, storedUntil);
  }

  public boolean hasTables() {
    return ownsViews || host != null;
  }

  /** Whether the job stores the events, and so keeps its pipeline's history. */
  public boolean ownsHistory() {
    return ownsViews && host == null;
  }

  /** How the job's source reads the topic. */
  public SourceStart source() {
    return new SourceStart(
        start,
        history.origin(),
        history.reader().topicId(),
        ownsHistory() ? history.pipeline() : null,
        yieldsEvents && !ownsViews);
  }

  private static long storedUntil(
      History history, Map<Integer, Long> start, Topics topics, String topic) {
    long now = System.currentTimeMillis();
    if (history.segments().stream().anyMatch(segment -> !segment.origin().equals(history.origin()))
        || Offsets.exceeds(start, topics.earliestOffsets(topic))) {
      return now + Limits.FUTURE_MILLIS;
    }
    Map<Integer, Long> oldest = topics.oldestTimes(topic);
    return start.keySet().stream()
        .filter(partition -> Offsets.at(start, partition) > 0)
        .mapToLong(partition -> oldest.getOrDefault(partition, now) + Limits.FUTURE_MILLIS)
        .reduce(history.cutOver(), Math::max);
  }
}
