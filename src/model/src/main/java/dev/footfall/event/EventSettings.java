package dev.footfall.event;

import dev.footfall.config.Setting;
import java.time.Duration;
import java.util.List;

/** The settings that control how events are decoded and deduplicated. */
public final class EventSettings {
  /** Whether JSON fields that no column reads are kept with the stored event. */
  public static final Setting<Boolean> KEEP_UNDECLARED =
      Setting.flag("footfall.events.keep-undeclared", true);

  /**
   * The greatest distance in event time at which events with the same user and id are duplicates.
   */
  public static final Setting<Duration> DUPLICATE_MEMORY =
      Setting.duration("footfall.events.duplicate-memory", "24h");

  /** A join always sees a version that reached Kafka at least this long before the event. */
  public static final Setting<Duration> JOIN_MARGIN =
      Setting.duration("footfall.join.margin", "5s");

  public static final List<Setting<?>> ALL =
      List.of(KEEP_UNDECLARED, DUPLICATE_MEMORY, JOIN_MARGIN);

  private EventSettings() {}
}
