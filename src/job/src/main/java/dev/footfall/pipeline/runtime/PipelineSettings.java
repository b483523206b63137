package dev.footfall.pipeline.runtime;

import dev.footfall.config.Setting;
import java.time.Duration;
import java.util.List;

/** The settings of the job's operators. */
public final class PipelineSettings {

  public static final Setting<Integer> CACHE_MEGABYTES =
      Setting.number("footfall.window.cache-mb", 64, 1, 65_536);
  public static final Setting<Duration> BACKLOG_DELAY =
      Setting.duration("footfall.window.backlog-delay", "30s");

  public static final List<Setting<?>> ALL = List.of(CACHE_MEGABYTES, BACKLOG_DELAY);

  private PipelineSettings() {}
}
