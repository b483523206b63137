package dev.footfall.startup;

import dev.footfall.FootfallException;
import dev.footfall.config.Settings;
import dev.footfall.pipeline.topic.TableTopics;
import dev.footfall.pipeline.topic.Topics;
import dev.footfall.schema.EventTable;
import dev.footfall.store.meta.History;
import dev.footfall.store.meta.NumberedTopic;
import dev.footfall.store.meta.Offsets;
import dev.footfall.store.meta.ParsingRules;
import dev.footfall.store.meta.StoredStream;
import dev.footfall.time.Durations;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;

/** Refuses a start that would give a keyed table wrong rows. */
record KeyedCheck(EventTable table, Settings settings, StartOptions options) {
  /** The most offsets of one partition that are read to see whether compaction has left holes. */
  private static final int SCANNED_OFFSETS = 200_000;

  /** Says how the table would misread what the history has stored from Kafka, if it would. */
  Optional<String> conflict(History past) {
    ParsingRules now = ParsingRules.of(table, settings);
    return past.streams().stream()
        .filter(stream -> !stream.backfilled())
        .flatMap(stream -> conflict(stream, now).stream())
        .findFirst();
  }

  private Optional<String> conflict(StoredStream stream, ParsingRules now) {
    ParsingRules.Keyed was = stream.keyed();
    ParsingRules.Keyed is = now.keyed();
    if (was == null || is == null) {
      return was == null && is == null
          ? Optional.empty()
          : Optional.of(is == null ? "loses its primary key" : "gains a primary key");
    } else if (!was.key().equals(is.key())) {
      return Optional.of(
          "reads another primary key than (" + String.join(", ", was.columns()) + ")");
    } else if (!was.versionTime().equals(is.versionTime())) {
      return Optional.of("takes its version times from elsewhere");
    }
    // Erasure finds a user's rows through the owners that were stored with them.
    return now.user().isEmpty() || stream.sharesUsers(table)
        ? Optional.empty()
        : Optional.of("gains a user_id, or reads it in another way");
  }

  /** Throws if a job with saved state cannot go on with the history. */
  void requireContinuable(History past) {
    conflict(past)
        .ifPresent(
            change -> {
              throw new FootfallException(
                  "The table %s %s, but its records are stored in the old form. Read the topic again with `footfall run --fresh`, or declare the table with another name and topic."
                      .formatted(table.name(), change));
            });
  }

  /** Refuses to begin a table whose first rows are neither in Kafka nor stored. */
  void requireBeginning(History past, TableLog log) {
    if (table.keyed()
        && past.loads().isEmpty()
        && !past.unread(log.origin(), Map.of(), log.earliest()).isEmpty()) {
      options.requireLossAccepted(
          "Kafka no longer has the first records of %s, so %s would lack every row that has not changed since. Load a dump of the table with `footfall backfill`, and set the topic's cleanup.policy=compact."
              .formatted(table.topic(), table.name()));
    }
  }

  /**
   * Refuses to resume a compacted topic if Kafka may have removed deletions that the job has not
   * read, because their rows would stay for ever. Kafka keeps a tombstone for at least {@code
   * delete.retention.ms}, so only a hole among older offsets can hide one.
   */
  void requireDeletions(TableLog log, Map<Integer, Long> saved) {
    if (!table.keyed() || options.acceptLoss()) {
      return;
    }
    Topics kafka = log.topics().kafka();
    for (NumberedTopic topic : log.topics().topics()) {
      TableTopics one = new TableTopics(kafka, List.of(topic));
      kafka
          .tombstoneRetention(topic.name())
          .filter(
              kept ->
                  hasHoles(
                      one,
                      one.own(saved),
                      one.offsetsAt(Math.max(0, System.currentTimeMillis() - kept))))
          .ifPresent(
              kept ->
                  options.requireLossAccepted(
                      "The job has not read %s for longer than its delete.retention.ms (%s), so compaction may have removed deletions, whose rows would stay in %s for ever. Rebuild the pipeline with `footfall run --fresh`."
                          .formatted(topic.name(), Durations.format(kept), table.name())));
    }
  }

  private static boolean hasHoles(
      TableTopics topic, Map<Integer, Long> saved, Map<Integer, Long> old) {
    for (Map.Entry<Integer, Long> from : saved.entrySet()) {
      long end = Offsets.at(old, from.getKey());
      // Where the job has read nothing, it holds no row that a deletion could be for.
      long offsets = from.getValue() <= 0 ? 0 : end - from.getValue();
      AtomicLong records = new AtomicLong();
      if (offsets > 0 && offsets <= SCANNED_OFFSETS) {
        topic.scan(
            Map.ofEntries(from), (int) offsets, (position, record) -> records.incrementAndGet());
      }
      if (records.get() < offsets) {
        return true;
      }
    }
    return false;
  }
}
