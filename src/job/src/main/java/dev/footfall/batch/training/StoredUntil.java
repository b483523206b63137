package dev.footfall.batch.training;

import dev.footfall.FootfallException;
import dev.footfall.pipeline.topic.TableTopics;
import dev.footfall.pipeline.topic.Topics;
import dev.footfall.schema.EventTable;
import dev.footfall.store.Store;
import dev.footfall.store.hbase.StoreSettings;
import dev.footfall.store.meta.History;
import dev.footfall.store.meta.Offsets;
import java.util.Map;

/**
 * Finds the wall-clock time up to which the event table has all of a topic's events. Labels after
 * that time would get incomplete features.
 */
final class StoredUntil {
  private StoredUntil() {}

  /**
   * Returns the current time, unless the job has yet to store the latest events because it has
   * stopped, is behind or has never run.
   */
  static long of(Store store, History history, EventTable table) {
    long now = System.currentTimeMillis();
    long read = store.catalog().currentAt(history.pipeline());
    long confirmed =
        Math.max(
            read + store.settings().get(StoreSettings.STALE_AFTER).toMillis(), history.cutOver());
    boolean starting =
        read == 0
            && store
                .catalog()
                .job(history.pipeline())
                .filter(job -> job.stoppedAt() == null)
                .isPresent();
    if (confirmed >= now || starting) {
      return now;
    }
    try (Topics topics = new Topics(store.settings())) {
      TableTopics log = TableTopics.of(topics, table, history);
      Map<Integer, Long> from = Offsets.max(log.earliestOffsets(), history.reader().start());
      return history.unread(history.origin(), from, log.latestOffsets()).isEmpty()
          ? now
          : confirmed;
    } catch (FootfallException noKafka) {
      // Kafka may be unreachable, since a user who only runs backfills and training sets does not
      // need it.
      return history.last().isEmpty() ? now : confirmed;
    }
  }
}
