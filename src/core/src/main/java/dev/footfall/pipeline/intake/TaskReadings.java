package dev.footfall.pipeline.intake;

import dev.footfall.FootfallException;
import dev.footfall.config.Settings;
import dev.footfall.event.Position;
import dev.footfall.pipeline.sink.Restarts;
import dev.footfall.store.Readings;
import dev.footfall.store.Store;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;

/**
 * The {@link Readings} of one task's partitions. A start is on record before its first verdict, so
 * a dead letter or a copy from offsets that are being read again is void from then on.
 */
final class TaskReadings {
  private final String pipeline;
  private final Settings settings;
  private final boolean stored;
  private final Map<Integer, Readings> partitions = new HashMap<>();

  /** Without {@code stored}, the job has no tables, and no copy counts for it. */
  TaskReadings(String pipeline, Settings settings, boolean stored) {
    this.pipeline = pipeline;
    this.settings = settings;
    this.stored = stored;
  }

  void begin(Position start) {
    if (stored) {
      try (Store store = Store.open(settings)) {
        Readings readings =
            store
                .catalog()
                .readings(pipeline, start.partition())
                .then(new Readings.Start(start.offset(), UUID.randomUUID().toString()));
        store.catalog().recordReadings(pipeline, start.partition(), readings);
        partitions.put(start.partition(), readings);
      } catch (FootfallException e) {
        throw Restarts.classify(e);
      }
    }
  }

  Readings of(int partition) {
    return partitions.getOrDefault(partition, Readings.NONE);
  }
}
