package dev.footfall.pipeline.source;

import dev.footfall.schema.Subscription;
import dev.footfall.store.meta.NumberedTopic;
import dev.footfall.store.meta.TableKey;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Tells the Kafka source where to start one event table, and how to check that it is reading the
 * right topics.
 *
 * @param offsets where to start if there is no saved state. A partition that is not listed is read
 *     from its earliest offset.
 * @param origin the origin that saved offsets must belong to. {@link OriginSerializer} drops
 *     offsets of any other origin.
 * @param topics the topics that existed when the job was submitted. One whose id is empty may have
 *     any id.
 * @param deleted how many deleted topics of each name the origin has had
 * @param history the history that numbers the topics
 * @param ownsHistory whether the job stores the events, and so maintains that history
 * @param maySkipDeleted whether the source may skip unread records that retention deletes. This is
 *     true for a SQL query that only lists the events.
 */
public record SourceStart(
    Subscription subscription,
    Map<Integer, Long> offsets,
    String origin,
    List<NumberedTopic> topics,
    Map<String, Long> deleted,
    TableKey history,
    boolean ownsHistory,
    boolean maySkipDeleted)
    implements Serializable {

  /**
   * Returns what a topic's saved offsets must belong to, which changes when the topic is recreated.
   */
  String originOf(String topic) {
    return deleted.containsKey(topic) ? origin + " " + deleted.get(topic) : origin;
  }

  Optional<NumberedTopic> topic(String name) {
    return topics.stream().filter(topic -> topic.name().equals(name)).findFirst();
  }
}
