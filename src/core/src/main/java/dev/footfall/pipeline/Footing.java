package dev.footfall.pipeline;

import dev.footfall.FootfallException;
import dev.footfall.config.Settings;
import dev.footfall.pipeline.topic.Topics;
import dev.footfall.pipeline.view.ViewClock;
import dev.footfall.store.CutOver;
import dev.footfall.store.Heartbeat;
import dev.footfall.store.Store;
import java.io.Serializable;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * What a graph has to do with the tables.
 *
 * @param ownsViews whether its views are installed and stored
 * @param yieldsEvents if not, {@link FeatureGraph#events} is empty
 * @param start by partition, the offset at which a job with no state begins. The events below it
 *     come from the event table.
 * @param clock where the clock of a job with no state begins
 * @param host the pipeline that stores the events and dead letters, if that is another
 */
public record Footing(
    boolean ownsViews,
    boolean yieldsEvents,
    Map<Integer, Long> start,
    ViewClock.Anchor clock,
    @Nullable String host)
    implements Serializable {
  public static final Footing NO_TABLES =
      new Footing(false, false, Map.of(), ViewClock.Anchor.NONE, null);

  /** That of a pipeline which stores everything, from the oldest record on. */
  public static Footing alone(Settings settings, String topic) {
    try (Topics topics = new Topics(settings);
        Store store = Store.open(settings)) {
      return new Footing(true, true, oldest(topics, store, topic), ViewClock.Anchor.NONE, null);
    }
  }

  /** That of views which take the events that the host has stored, and the rest from the topic. */
  public static Footing beside(String host, Settings settings, String topic, boolean ownsViews) {
    try (Topics topics = new Topics(settings);
        Store store = Store.open(settings)) {
      Map<Integer, Long> start = oldest(topics, store, topic);
      Map<TopicPartition, Long> ends = topics.endOffsets(topic);
      ViewClock.Anchor clock = ViewClock.Anchor.NONE;
      for (Heartbeat beat : store.catalog().heartbeats(host)) {
        if (beat.topic().equals(topic)
            && beat.offset()
                <= ends.getOrDefault(new TopicPartition(topic, beat.partition()), -1L)) {
          start.computeIfPresent(
              beat.partition(), (partition, first) -> Math.max(first, beat.offset()));
          clock = clock.later(new ViewClock.Anchor(beat.clock(), beat.clockAt()));
        }
      }
      return new Footing(ownsViews, false, start, clock, host);
    }
  }

  /** That of a reader of the events that the host accepts, which stores nothing. */
  public static Footing watching(String host) {
    return new Footing(false, true, Map.of(), ViewClock.Anchor.NONE, host);
  }

  /** For a run that ends just after its last event. */
  public Footing withNoClock() {
    return new Footing(ownsViews, yieldsEvents, start, ViewClock.Anchor.NONE, host);
  }

  public boolean hasTables() {
    return ownsViews || host != null;
  }

  /** A backfilled history counts as a partition that lies wholly below the start. */
  private static Map<Integer, Long> oldest(Topics topics, Store store, String topic) {
    Map<Integer, Long> start = new TreeMap<>(topics.earliestOffsets(topic));
    store
        .catalog()
        .cutOver(topic)
        .ifPresent(
            cutOver -> {
              if (!cutOver.loaded()) {
                throw new FootfallException(
                    "A backfill of '"
                        + topic
                        + "' has not finished. Wait for it, or run it again.");
              }
              start.put(CutOver.PARTITION, Long.MAX_VALUE);
            });
    return start;
  }
}
