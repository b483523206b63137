package dev.footfall.startup;

import dev.footfall.pipeline.topic.Topics;
import dev.footfall.schema.EventTable;
import dev.footfall.store.meta.Gap;
import dev.footfall.store.meta.History;
import dev.footfall.store.meta.Offsets;
import java.util.Map;
import java.util.Set;

/**
 * Where a job begins in a topic for which it has no saved offsets, and what it thereby never reads.
 */
final class FirstOffsets {
  private final Topics topics;
  private final EventTable table;
  private final StartOptions options;
  private final Map<Integer, Long> earliest;
  private final Map<Integer, Long> ends;

  FirstOffsets(
      Topics topics,
      EventTable table,
      StartOptions options,
      Map<Integer, Long> earliest,
      Map<Integer, Long> ends) {
    this.topics = topics;
    this.table = table;
    this.options = options;
    this.earliest = earliest;
    this.ends = ends;
  }

  /** For a topic that the pipeline has not read before. */
  Map<Integer, Long> chosen() {
    return options
        .startTime(table.zone())
        .map(time -> topics.offsetsAt(table.topic(), time))
        .orElse(options.startsAt(StartOptions.LATEST) ? ends : earliest);
  }

  /**
   * The history with what a new pipeline leaves out below its chosen start.
   *
   * @param readUntil as {@link Gap#from}
   */
  History beginning(History past, String origin, Map<Integer, Long> start, long readUntil) {
    if (!Offsets.exceeds(start, earliest)) {
      return afterRetention(past, origin, start, readUntil);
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
   * The same for a move. A start at a time says that the earlier records are those of the old
   * topic.
   */
  History moving(History past, String origin, Map<Integer, Long> start, long readUntil) {
    if (past.unread(origin, Map.of(), start).isEmpty()) {
      return past;
    }
    if (options.startTime(table.zone()).isPresent()) {
      return past.with(new Gap(origin, start, readUntil, Gap.HARMLESS, 0));
    }
    options.refuse(
        "The pipeline would not read the first records of %s, and the features whose windows cover them would be incomplete. If the old topic had them too, give --start a time from which all records are new."
            .formatted(table.topic()));
    return beginning(past, origin, start, readUntil);
  }

  /** The history with the records below the start that retention has taken unread. */
  History afterRetention(History past, String origin, Map<Integer, Long> start, long readUntil) {
    Set<Integer> unread = past.unread(origin, Map.of(), start);
    return unread.isEmpty()
        ? past
        : past.with(
            Gap.ofRetention(origin, start, unread, topics.oldestTimes(table.topic()), readUntil));
  }
}
