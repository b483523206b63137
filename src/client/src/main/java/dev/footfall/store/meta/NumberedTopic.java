package dev.footfall.store.meta;

import dev.footfall.FootfallException;
import java.io.Serializable;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * One of several topics that an event table reads as one log. It is stored as JSON.
 *
 * <p>The log's partitions are those of all its topics. Each has the topic's number times 10,000
 * added to Kafka's own number. A topic that the table first read alone has the number 0.
 *
 * @param origin the origin of the whole log
 * @param id Kafka's id of the topic, so that a recreated topic gets another number; empty if it is
 *     not known
 */
public record NumberedTopic(String origin, int number, String name, String id)
    implements Serializable {
  public static final int MAX_PARTITIONS = 10_000;
  private static final int MAX_NUMBER = 99_999;

  /**
   * Returns the topic from among the known ones, or else with a free number. The number comes from
   * a hash, so that processes that find a topic at the same time agree.
   */
  public static NumberedTopic among(
      List<NumberedTopic> known, String origin, String name, String id) {
    Set<Integer> taken = new HashSet<>();
    for (NumberedTopic topic : known) {
      if (topic.origin.equals(origin)) {
        if (topic.is(name, id)) {
          return topic;
        }
        taken.add(topic.number);
      }
    }
    int number = Math.floorMod((name + id).hashCode(), MAX_NUMBER) + 1;
    while (taken.contains(number)) {
      number = number % MAX_NUMBER + 1;
    }
    return new NumberedTopic(origin, number, name, id);
  }

  public boolean is(String otherName, String otherId) {
    return name.equals(otherName) && (id.equals(otherId) || id.isEmpty() || otherId.isEmpty());
  }

  /** Returns the log's number for one of the topic's partitions. */
  public int inLog(int partition) {
    if (partition >= MAX_PARTITIONS) {
      throw new FootfallException(
          "The topic %s has more than %,d partitions, which is the most that Footfall reads."
              .formatted(name, MAX_PARTITIONS));
    }
    return number * MAX_PARTITIONS + partition;
  }

  /** Whether one of the log's partitions is this topic's. */
  public boolean has(int partition) {
    return Math.floorDiv(partition, MAX_PARTITIONS) == number;
  }

  /** Returns Kafka's number for one of the log's partitions. */
  public int inKafka(int partition) {
    return partition - number * MAX_PARTITIONS;
  }
}
