package dev.footfall.pipeline.runtime;

import dev.footfall.event.Limits;
import dev.footfall.pipeline.source.SourceStart;
import dev.footfall.pipeline.topic.TableTopics;
import dev.footfall.schema.EventTable;
import dev.footfall.store.meta.History;
import dev.footfall.store.meta.NumberedTopic;
import dev.footfall.store.meta.Offsets;
import dev.footfall.store.meta.TableKey;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Says where a job starts one event table when it has no saved state for it. The job reads Kafka
 * from these offsets, and takes all earlier events from the event table in HBase.
 *
 * @param offsets the first offset to read in each partition
 * @param history which stored events belong to the table, in the job's pipeline or in its host
 * @param topics the table's topics that exist
 * @param storedUntil an upper bound on the time of the events that come before {@code offsets}
 */
public record TableStart(
    Map<Integer, Long> offsets, History history, List<NumberedTopic> topics, long storedUntil)
    implements Serializable {
  /** The start of a table that has no stored events. */
  static final TableStart BEGINNING =
      new TableStart(Map.of(), History.empty(TableKey.first("")), List.of(), Long.MIN_VALUE);

  static TableStart at(Map<Integer, Long> offsets, History history, TableTopics log) {
    return new TableStart(offsets, history, log.topics(), storedUntil(history, offsets, log));
  }

  /** Returns this start in the form that the Kafka source needs. */
  SourceStart forSource(EventTable table, JobRole role) {
    String recordedId = history.reader().topicId();
    List<NumberedTopic> expected =
        (role.hasTables() ? topics : listed(table))
            .stream()
                .map(
                    topic ->
                        recordedId.isEmpty()
                            ? topic
                            : new NumberedTopic(
                                topic.origin(), topic.number(), topic.name(), recordedId))
                .toList();
    Map<String, Long> deleted =
        history.reader().topics().stream()
            .filter(topic -> topic.origin().equals(history.origin()) && !topics.contains(topic))
            .collect(Collectors.groupingBy(NumberedTopic::name, Collectors.counting()));
    return new SourceStart(
        table.subscription(),
        offsets,
        history.origin(),
        expected,
        deleted,
        history.key(),
        role.ownsHistory(),
        role.emitsEvents() && !role.ownsViews());
  }

  /** A job with no history numbers the topics in the order of the table's list. */
  private static List<NumberedTopic> listed(EventTable table) {
    List<String> names = table.subscription().names();
    return names.stream()
        .map(name -> new NumberedTopic("", names.indexOf(name), name, ""))
        .toList();
  }

  private static long storedUntil(History history, Map<Integer, Long> offsets, TableTopics log) {
    long now = System.currentTimeMillis();
    if (history.segments().stream().anyMatch(segment -> !segment.origin().equals(history.origin()))
        || Offsets.exceeds(offsets, log.earliestOffsets())) {
      return now + Limits.FUTURE_MILLIS;
    }
    Map<Integer, Long> oldest = log.oldestTimes();
    return offsets.keySet().stream()
        .filter(partition -> Offsets.at(offsets, partition) > 0)
        .mapToLong(partition -> oldest.getOrDefault(partition, now) + Limits.FUTURE_MILLIS)
        .reduce(history.cutOver(), Math::max);
  }
}
