package dev.footfall.pipeline.intake;

import dev.footfall.FootfallException;
import dev.footfall.config.Settings;
import dev.footfall.event.Position;
import dev.footfall.pipeline.Footing;
import dev.footfall.pipeline.sink.Restarts;
import dev.footfall.pipeline.topic.Trail;
import dev.footfall.store.Readings;
import dev.footfall.store.Store;
import dev.footfall.store.StoredCatalog;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;

/**
 * The {@link Readings} of one task's partitions. A start is on record before its first verdict, so
 * a dead letter or a copy from offsets that are being read again is void from then on.
 */
final class TaskReadings {
  private final String pipeline;
  private final Settings settings;
  private final Footing footing;
  private final Map<Integer, Readings> partitions = new HashMap<>();

  TaskReadings(String pipeline, Settings settings, Footing footing) {
    this.pipeline = pipeline;
    this.settings = settings;
    this.footing = footing;
  }

  void begin(Position start) {
    if (footing.ownsViews() && footing.host() == null) {
      load(
          start.partition(),
          catalog -> {
            Readings readings =
                catalog
                    .readings(pipeline, start.partition())
                    .then(new Readings.Start(start.offset(), UUID.randomUUID().toString()));
            catalog.recordReadings(pipeline, start.partition(), readings);
            return readings;
          });
    }
  }

  /** Whether a copy with this trail counts. Beside a host, it does if it counts for the host. */
  boolean counts(Trail trail, int partition) {
    String host = footing.host();
    if (host != null && !trail.standsIn(of(partition))) {
      load(partition, catalog -> catalog.readings(host, partition));
    }
    return trail.standsIn(of(partition));
  }

  Readings of(int partition) {
    return partitions.getOrDefault(partition, Readings.NONE);
  }

  private void load(int partition, Function<StoredCatalog, Readings> source) {
    try (Store store = Store.open(settings)) {
      partitions.put(partition, source.apply(store.catalog()));
    } catch (FootfallException e) {
      throw Restarts.classify(e);
    }
  }
}
