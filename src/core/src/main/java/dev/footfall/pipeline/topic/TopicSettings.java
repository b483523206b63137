package dev.footfall.pipeline.topic;

import dev.footfall.FootfallException;
import dev.footfall.config.Setting;
import dev.footfall.event.Instants;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;

/** The settings of topics that Footfall creates. */
public final class TopicSettings {
  /** The partitions of a new event topic. */
  public static final Setting<Integer> PARTITIONS =
      Setting.number("footfall.topic.partitions", 4, 1, 10_000);

  /**
   * Where a pipeline begins in a topic that it has not read before: one of the words below, or a
   * time.
   */
  public static final Setting<String> START =
      new Setting<>("footfall.topic.start", "earliest", TopicSettings::start);

  public static final String EARLIEST = "earliest";
  public static final String LATEST = "latest";

  /**
   * For a copy of the pipeline's last topic in which every record has kept its partition and
   * offset.
   */
  public static final String SAME_OFFSETS = "same-offsets";

  public static final List<Setting<?>> ALL = List.of(PARTITIONS, START);

  private TopicSettings() {}

  private static String start(String text) {
    String word = text.toLowerCase(Locale.ROOT);
    if (List.of(EARLIEST, LATEST, SAME_OFFSETS).contains(word)) {
      return word;
    }
    try {
      var unused = Instants.parse(text, ZoneOffset.UTC, "");
      return text;
    } catch (FootfallException noTime) {
      throw new IllegalArgumentException(
          "'"
              + text
              + "' is not earliest, latest, same-offsets, or a time such as 2024-03-01T08:00",
          noTime);
    }
  }
}
