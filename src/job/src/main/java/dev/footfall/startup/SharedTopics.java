package dev.footfall.startup;

import dev.footfall.FootfallException;
import dev.footfall.pipeline.topic.TableTopics;
import dev.footfall.schema.EventTable;
import dev.footfall.store.meta.History;
import dev.footfall.store.meta.NumberedTopic;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Checks that no record counts for two of a pipeline's event tables. */
final class SharedTopics {
  private SharedTopics() {}

  /**
   * Throws if two tables would read one topic, or if a table would begin a topic whose events
   * another table's history has. {@code --start} allows the second, because the user then says
   * which records are new.
   */
  static void check(List<EventTable> tables, List<HistoryChange> changes, StartOptions options) {
    Set<String> read = new HashSet<>();
    for (HistoryChange change : changes) {
      for (NumberedTopic topic : change.log().topics().topics()) {
        if (!read.add(topic.name())) {
          throw TableTopics.matchedTwice(topic.name());
        }
        Optional<HistoryChange> other =
            changes.stream().filter(it -> hasRead(it.past(), topic.name())).findFirst();
        if (other.isPresent() && !hasRead(change.past(), topic.name()) && options.start() == null) {
          throw new FootfallException(
              "The table %s keeps the events that it has read from %s, so they would count twice if %s read that topic too. Say where it is to begin with --start: a time from which all records are new, or earliest to count them again."
                  .formatted(
                      tables.get(changes.indexOf(other.get())).name(),
                      topic.name(),
                      tables.get(changes.indexOf(change)).name()));
        }
      }
    }
  }

  private static boolean hasRead(History past, String topic) {
    return past.reader().topics().stream().anyMatch(known -> known.name().equals(topic))
        || past.streams().stream()
            .anyMatch(stream -> !stream.backfilled() && stream.topic().equals(topic));
  }
}
