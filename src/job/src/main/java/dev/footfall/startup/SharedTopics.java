package dev.footfall.startup;

import dev.footfall.FootfallException;
import dev.footfall.pipeline.topic.TableTopics;
import dev.footfall.schema.EventTable;
import dev.footfall.store.meta.History;
import dev.footfall.store.meta.NumberedTopic;
import dev.footfall.store.meta.Offsets;
import dev.footfall.store.meta.StoredStream;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Checks that no event counts for two of a pipeline's event tables, and that none is lost when a
 * topic passes from one table to another.
 *
 * @param changes in the order of the tables
 */
record SharedTopics(List<EventTable> tables, List<HistoryChange> changes, StartOptions options) {

  /**
   * Throws if two tables would read one topic or count one backfill, or if a table would begin a
   * topic that another table has read.
   *
   * @param dropped the histories of the tables that the pipeline will no longer have
   */
  void check(List<History> dropped) {
    Set<String> read = new HashSet<>();
    Set<String> loaded = new HashSet<>();
    for (HistoryChange change : changes) {
      for (NumberedTopic topic : change.log().topics().topics()) {
        if (!read.add(topic.name())) {
          throw TableTopics.matchedTwice(topic.name());
        } else if (!hasRead(change.past(), topic.name())) {
          requireStart(change, topic);
          requireRetained(change, topic, dropped);
        }
      }
      for (StoredStream load : change.past().loads()) {
        if (!loaded.add(load.origin())) {
          throw new FootfallException(
              "The backfill of %s would count for two tables. Let one table read all those topics."
                  .formatted(load.topic()));
        }
      }
    }
  }

  /** With {@code --start}, the user says which records are new. */
  private void requireStart(HistoryChange change, NumberedTopic topic) {
    for (HistoryChange other : changes) {
      if (options.start() == null && hasRead(other.past(), topic.name())) {
        throw new FootfallException(
            "The table %s keeps the events that it has read from %s, so they would count twice if %s read that topic too. Say where it is to begin with --start: a time from which all records are new, or earliest to count them again."
                .formatted(nameOf(other), topic.name(), nameOf(change)));
      }
    }
  }

  /** A dropped table's stored events count for no other table, which has only what Kafka kept. */
  private void requireRetained(HistoryChange change, NumberedTopic topic, List<History> dropped) {
    if (dropped.stream().anyMatch(history -> hasRead(history, topic.name()))
        && Offsets.exceeds(change.log().topics().kafka().earliestOffsets(topic.name()), Map.of())) {
      options.requireLossAccepted(
          "The table %s would read %s in place of a table that is removed, but Kafka no longer has the topic's first records. They count today, and would be missing from every feature. Keep both tables, and combine them with UNION ALL."
              .formatted(nameOf(change), topic.name()));
    }
  }

  private String nameOf(HistoryChange change) {
    return tables.get(changes.indexOf(change)).name();
  }

  /** A topic that was only numbered, by an upgrade that was then rolled back, has not been read. */
  private static boolean hasRead(History past, String name) {
    return past.reader().topics().stream()
            .filter(topic -> topic.name().equals(name))
            .anyMatch(topic -> past.begun(topic.origin()).keySet().stream().anyMatch(topic::has))
        || past.streams().stream()
            .anyMatch(stream -> !stream.backfilled() && stream.topic().equals(name));
  }
}
