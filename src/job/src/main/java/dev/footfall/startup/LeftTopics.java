package dev.footfall.startup;

import static java.util.stream.Collectors.joining;

import dev.footfall.pipeline.topic.TableTopics;
import dev.footfall.pipeline.topic.Topics;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.Subscription;
import dev.footfall.store.meta.Gap;
import dev.footfall.store.meta.History;
import dev.footfall.store.meta.NumberedTopic;
import dev.footfall.store.meta.Offsets;
import dev.footfall.store.meta.StoredStream;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Checks that an event table has read all of the topics that it is leaving. The check is possible
 * only for topics on the same Kafka cluster.
 */
record LeftTopics(Topics kafka, EventTable table, StartOptions options) {
  private static final int SAMPLED_RECORDS = 1_000;

  /**
   * Returns the history, with a gap if the user accepts a loss.
   *
   * @param readUntil the wall-clock time up to which the table had read every record
   */
  History check(History past, TableLog next, long readUntil) {
    Subscription old =
        new Subscription(past.current().map(StoredStream::topic).orElse(table.topic()));
    TableTopics left =
        new TableTopics(
            kafka,
            TableLog.numberedTopics(past, true).stream()
                .filter(
                    topic ->
                        topic.origin().equals(past.origin())
                            && old.matches(topic.name())
                            && !table.subscription().matches(topic.name()))
                .filter(topic -> topic.id().isEmpty() || topic.id().equals(kafka.id(topic.name())))
                .toList());
    if (left.topics().isEmpty() || (!next.numbered() && next.origin().equals(past.origin()))) {
      return past;
    }
    Map<Integer, Long> ends = left.latestOffsets();
    Map<Integer, Long> reached = past.begun(past.origin());
    Map<Integer, Long> read = new TreeMap<>(ends);
    read.replaceAll((partition, end) -> Offsets.at(reached, partition));
    AtomicBoolean unread = new AtomicBoolean(Offsets.exceeds(left.earliestOffsets(), read));
    left.scan(read, SAMPLED_RECORDS, (position, record) -> unread.set(true));
    if (!unread.get()) {
      return past;
    }
    options.requireLossAccepted(
        "The topic %s has records that the pipeline has not read, and a move to %s would lose them. Switch its producers over, and let the old definitions run until `footfall status` shows no lag."
            .formatted(
                left.topics().stream().map(NumberedTopic::name).collect(joining(" or ")),
                table.topic()));
    long now = System.currentTimeMillis();
    return past.with(new Gap(past.origin(), ends, readUntil, now, now));
  }
}
