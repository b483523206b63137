package dev.footfall.pipeline.topic;

import dev.footfall.config.Setting;
import java.util.List;

/** The settings of topics that Footfall creates. */
public final class TopicSettings {
  /** The number of partitions in a new event topic. */
  public static final Setting<Integer> PARTITIONS =
      Setting.number("footfall.topic.partitions", 4, 1, 10_000);

  public static final List<Setting<?>> ALL = List.of(PARTITIONS);

  private TopicSettings() {}
}
