package dev.footfall.pipeline.topic;

import dev.footfall.FootfallException;
import dev.footfall.event.Position;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.Subscription;
import dev.footfall.store.meta.History;
import dev.footfall.store.meta.NumberedTopic;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/**
 * Presents the topics of an event table as one log, whose partitions {@link NumberedTopic} numbers.
 */
public record TableTopics(Topics kafka, List<NumberedTopic> topics) {

  /** Returns the table's topics that exist now, as its history numbers them. */
  public static TableTopics of(Topics kafka, EventTable table, History history) {
    return of(kafka, table.subscription(), history.origin(), history.reader().topics());
  }

  /** Returns the subscription's topics that exist now. Those that are not known get new numbers. */
  public static TableTopics of(
      Topics kafka, Subscription subscription, String origin, List<NumberedTopic> known) {
    if (subscription.isSingle()
        && known.stream().noneMatch(topic -> topic.origin().equals(origin))) {
      return new TableTopics(
          kafka,
          List.of(
              new NumberedTopic(origin, 0, subscription.text(), kafka.id(subscription.text()))));
    }
    List<NumberedTopic> all = new ArrayList<>(known);
    List<NumberedTopic> found = new ArrayList<>();
    for (String name : kafka.existing(subscription)) {
      NumberedTopic topic = NumberedTopic.among(all, origin, name, kafka.id(name));
      all.add(topic);
      found.add(topic);
    }
    return new TableTopics(kafka, found);
  }

  /** Returns the topics of which no partition has one of these offsets. */
  public TableTopics without(Map<Integer, Long> offsets) {

    return new TableTopics(
        kafka,
        topics.stream().filter(topic -> offsets.keySet().stream().noneMatch(topic::has)).toList());
  }

  /** Returns those of the offsets that belong to these topics. */
  public Map<Integer, Long> own(Map<Integer, Long> offsets) {
    Map<Integer, Long> own = new TreeMap<>(offsets);
    own.keySet().removeIf(partition -> inKafka(partition).isEmpty());
    return own;
  }

  public Map<Integer, Long> earliestOffsets() {
    return byPartition(kafka::earliestOffsets);
  }

  public Map<Integer, Long> latestOffsets() {
    return byPartition(kafka::latestOffsets);
  }

  /** See {@link Topics#oldestTimes}. */
  public Map<Integer, Long> oldestTimes() {
    return byPartition(kafka::oldestTimes);
  }

  /** See {@link Topics#offsetsAt}. */
  public Map<Integer, Long> offsetsAt(long time) {
    return byPartition(name -> kafka.offsetsAt(name, time));
  }

  /** Returns the Kafka partition behind one of the log's, unless its topic is gone. */
  public Optional<TopicPartition> inKafka(int partition) {
    return topics.stream()
        .filter(topic -> topic.has(partition))
        .findFirst()
        .map(topic -> new TopicPartition(topic.name(), topic.inKafka(partition)));
  }

  /**
   * Passes on at most so many records of each partition in {@code from}, starting at the offset
   * given there.
   */
  public void scan(
      Map<Integer, Long> from,
      int records,
      BiConsumer<Position, ConsumerRecord<byte[], byte[]>> action) {
    for (NumberedTopic topic : topics) {
      Map<Integer, Long> own = new TreeMap<>();
      from.forEach((partition, offset) -> own.put(topic.inKafka(partition), offset));
      TopicScan.from(
          topic.name(),
          kafka.settings(),
          own,
          records,
          record ->
              action.accept(
                  new Position(topic.inLog(record.partition()), record.offset()), record));
    }
  }

  private Map<Integer, Long> byPartition(Function<String, Map<Integer, Long>> ofTopic) {
    Map<Integer, Long> all = new TreeMap<>();
    for (NumberedTopic topic : topics) {
      ofTopic
          .apply(topic.name())
          .forEach((partition, value) -> all.put(topic.inLog(partition), value));
    }
    return all;
  }

  public static FootfallException matchedTwice(String topic) {
    return new FootfallException(
        "The topic " + topic + " matches the patterns of two tables. Narrow one of them.");
  }
}
