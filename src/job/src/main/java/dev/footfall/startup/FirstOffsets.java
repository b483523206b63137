package dev.footfall.startup;

import dev.footfall.schema.EventTable;
import dev.footfall.store.meta.Gap;
import dev.footfall.store.meta.History;
import dev.footfall.store.meta.Offsets;
import java.util.Map;
import java.util.Set;

/**
 * Chooses where a job starts in a topic for which it has no saved offsets, and adds a gap to the
 * history for the records that the job will therefore never read.
 */
record FirstOffsets(TableLog log, EventTable table, StartOptions options) {

  /**
   * Returns the offsets that {@code --start} selects in a topic that the pipeline has not read
   * before.
   */
  Map<Integer, Long> chosen() {
    if (table.keyed()) {
      // A row that was written before the chosen start may still be current.
      return log.earliest();
    }
    return options
        .startTime(table.zone())
        .map(log.topics()::offsetsAt)
        .orElse(options.startsAt(StartOptions.LATEST) ? log.ends() : log.earliest());
  }

  /**
   * Puts the first offsets of the topics that the table has gained into {@code start}, and returns
   * the history with any gap before them.
   *
   * @param read offsets in each topic that the table has read
   */
  History withNewTopics(
      History past, Map<Integer, Long> read, Map<Integer, Long> start, long readUntil) {
    if (!log.numbered()) {
      return past;
    }
    Map<Integer, Long> gained = log.topics().without(read).own(chosen());
    start.putAll(gained);
    if (!Offsets.exceeds(gained, Map.of())) {
      return past;
    }
    boolean replacesTopic = log.topics().own(read).size() < read.size();
    return replacesTopic && options.startTime(table.zone()).isPresent()
        ? withGapOfMove(past, log.origin(), gained, readUntil)
        : withGapOfNewPipeline(past, log.origin(), gained, Gap.BEGINNING);
  }

  /**
   * Adds a gap for the records that a new pipeline skips below its start offsets.
   *
   * @param readUntil the time up to which every record has been read, which becomes {@link
   *     Gap#from}
   */
  History withGapOfNewPipeline(
      History past, String origin, Map<Integer, Long> start, long readUntil) {
    if (!Offsets.exceeds(start, log.earliest())) {
      return withRetentionGap(past, origin, start, readUntil);
    }
    long time =
        Math.min(
            System.currentTimeMillis(), options.startTime(table.zone()).orElse(Long.MAX_VALUE));
    return past.with(
        new Gap(
            origin,
            start,
            readUntil,
            past.unread(origin, Map.of(), start).isEmpty() ? Gap.HARMLESS : time,
            time));
  }

  /**
   * Adds a gap for the records that a pipeline skips when it moves to another topic. By giving a
   * start time, the user says that the earlier records are copies of the old topic's, so the gap is
   * harmless. Any other skip is a loss.
   */
  History withGapOfMove(History past, String origin, Map<Integer, Long> start, long readUntil) {
    if (past.unread(origin, Map.of(), start).isEmpty()) {
      return past;
    }
    if (options.startTime(table.zone()).isPresent()) {
      return past.with(new Gap(origin, start, readUntil, Gap.HARMLESS, 0));
    }
    options.requireLossAccepted(
        "The pipeline would not read the first records of %s, and the features whose windows cover them would be incomplete. If the old topic had them too, give --start a time from which all records are new."
            .formatted(table.topic()));
    return withGapOfNewPipeline(past, origin, start, readUntil);
  }

  /**
   * Adds a gap for any records below the start offsets that Kafka's retention deleted before they
   * were read.
   */
  History withRetentionGap(History past, String origin, Map<Integer, Long> start, long readUntil) {
    Set<Integer> unread = past.unread(origin, Map.of(), start);
    return unread.isEmpty()
        ? past
        : past.with(Gap.ofRetention(origin, start, unread, log.topics().oldestTimes(), readUntil));
  }
}
