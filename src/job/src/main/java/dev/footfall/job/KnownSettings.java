package dev.footfall.job;

import dev.footfall.FootfallException;
import dev.footfall.config.Setting;
import dev.footfall.config.Settings;
import dev.footfall.event.EventSettings;
import dev.footfall.pipeline.runtime.PipelineSettings;
import dev.footfall.pipeline.topic.TopicSettings;
import dev.footfall.serving.log.RequestLogSettings;
import dev.footfall.stats.StatsSettings;
import dev.footfall.store.hbase.HadoopSettings;
import dev.footfall.store.hbase.StoreSettings;
import dev.footfall.store.mirror.MirrorSettings;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.text.similarity.LevenshteinDistance;

/**
 * Lists every {@code footfall.*} setting, and checks settings against that list, so that a misspelt
 * key or an invalid value stops a command before it does anything.
 */
public final class KnownSettings {
  public static final List<Setting<?>> ALL =
      Stream.<List<Setting<?>>>of(
              EventSettings.ALL,
              TopicSettings.ALL,
              StoreSettings.ALL,
              MirrorSettings.ALL,
              StatsSettings.ALL,
              List.of(HadoopSettings.SITE_FILES),
              PipelineSettings.ALL,
              RequestLogSettings.ALL)
          .flatMap(List::stream)
          .toList();

  private KnownSettings() {}

  public static void check(Settings settings) {
    for (String key : settings.under("footfall.").keySet()) {
      Setting<?> nearest = nearest(key);
      if (!nearest.key().equals(key)) {
        throw new FootfallException(
            "There is no setting " + key + ". Did you mean " + nearest.key() + "?");
      }
      settings.get(nearest);
    }
  }

  private static Setting<?> nearest(String key) {
    LevenshteinDistance distance = LevenshteinDistance.getDefaultInstance();
    return ALL.stream()
        .min(Comparator.comparing(setting -> distance.apply(key, setting.key())))
        .orElseThrow();
  }
}
