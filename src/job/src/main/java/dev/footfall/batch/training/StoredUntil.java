package dev.footfall.batch.training;

import dev.footfall.FootfallException;
import dev.footfall.config.Settings;
import dev.footfall.pipeline.topic.Topics;
import dev.footfall.store.Store;
import dev.footfall.store.hbase.StoreSettings;
import dev.footfall.store.meta.Heartbeat;
import dev.footfall.store.meta.History;
import dev.footfall.store.meta.Offsets;
import java.util.List;
import java.util.Map;

/** Up to which wall time the event table has a topic's events. */
final class StoredUntil {
  private StoredUntil() {}

  /** A job that has stopped, is behind or has never run has yet to store the latest events. */
  static long of(Store store, Settings settings, History history, String topic) {
    long now = System.currentTimeMillis();
    List<Heartbeat> beats = store.catalog().heartbeats(history.pipeline());
    long read = beats.stream().mapToLong(Heartbeat::currentAt).min().orElse(0);
    long sure =
        Math.max(read + settings.get(StoreSettings.STALE_AFTER).toMillis(), history.cutOver());
    boolean starting =
        read == 0
            && store
                .catalog()
                .job(history.pipeline())
                .filter(job -> job.stoppedAt() == null)
                .isPresent();
    if (sure >= now || starting) {
      return now;
    }
    try (Topics topics = new Topics(settings)) {
      Map<Integer, Long> from =
          Offsets.max(topics.earliestOffsets(topic), history.reader().start());
      return history.unread(history.origin(), from, topics.latestOffsets(topic)).isEmpty()
          ? now
          : sure;
    } catch (FootfallException noKafka) {
      // Those who only backfill and train need no Kafka.
      return history.last().isEmpty() ? now : sure;
    }
  }
}
