package dev.footfall.startup;

import dev.footfall.pipeline.topic.TableTopics;
import dev.footfall.pipeline.topic.Topics;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.Subscription;
import dev.footfall.store.Store;
import dev.footfall.store.meta.History;
import dev.footfall.store.meta.NumberedTopic;
import dev.footfall.store.meta.Offsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The Kafka log that a starting job will read for one event table: its origin, its topics and their
 * offsets.
 *
 * @param topicId Kafka's id of the table's only topic, or empty if it has several
 * @param numbered whether the history must record the topics' numbers
 */
record TableLog(
    String origin,
    String topicId,
    TableTopics topics,
    boolean numbered,
    Map<Integer, Long> earliest,
    Map<Integer, Long> ends) {

  /**
   * Finds the log. It has a known origin if some pipeline has read the same topic, or if the table
   * goes on reading one of its topics.
   *
   * @param saved the offsets in the job's saved state
   */
  static TableLog find(
      Store store,
      Topics kafka,
      EventTable table,
      StartOptions options,
      History past,
      Map<Integer, Long> saved) {
    Subscription subscription = table.subscription();
    String topicId = subscription.isSingle() ? kafka.id(table.topic()) : "";
    List<NumberedTopic> known = numberedTopics(past, !subscription.isSingle());
    if (options.startsAt(StartOptions.SAME_OFFSETS)) {
      known.addAll(0, mirrors(kafka, known, past.origin()));
    }

    String origin =
        sharedOrigin(kafka, table, past, known)
            .orElseGet(
                () ->
                    subscription.isSingle()
                        ? originOfTopic(store, kafka, table, options, past, saved)
                        : newOrigin(table));
    TableTopics topics = TableTopics.of(kafka, subscription, origin, known);
    Map<Integer, Long> earliest = topics.earliestOffsets();
    Map<Integer, Long> ends = topics.latestOffsets();
    boolean numbered =
        !subscription.isSingle() || known.stream().anyMatch(topic -> topic.origin().equals(origin));
    if (numbered && origin.equals(past.origin())) {
      // A topic that the table has left is a part of the log that ends where it was left.
      Offsets.max(saved, past.begun(origin))
          .forEach(
              (partition, offset) -> {
                if (topics.inKafka(partition).isEmpty()) {
                  earliest.put(partition, Math.max(0, offset));
                  ends.put(partition, Math.max(0, offset));
                }
              });
    }
    return new TableLog(origin, topicId, topics, numbered, earliest, ends);
  }

  /**
   * Returns the history's numbered topics. If asked, a topic that it has read alone is among them.
   */
  static List<NumberedTopic> numberedTopics(History past, boolean withSingle) {
    List<NumberedTopic> known = new ArrayList<>(past.reader().topics());
    if (withSingle && known.stream().noneMatch(topic -> topic.origin().equals(past.origin()))) {
      past.current()
          .filter(stream -> new Subscription(stream.topic()).isSingle())
          .ifPresent(
              stream ->
                  known.add(
                      new NumberedTopic(
                          past.origin(), 0, stream.topic(), past.reader().topicId())));
    }
    return known;
  }

  /**
   * Returns the topics that now have the known topics' names, under the newest of their numbers.
   */
  private static Collection<NumberedTopic> mirrors(
      Topics kafka, List<NumberedTopic> known, String origin) {
    return known.stream()
        .filter(topic -> topic.origin().equals(origin))
        .map(
            topic ->
                new NumberedTopic(origin, topic.number(), topic.name(), kafka.id(topic.name())))
        .filter(
            mirror ->
                known.stream()
                    .noneMatch(
                        topic ->
                            topic.origin().equals(origin) && topic.is(mirror.name(), mirror.id())))
        .collect(Collectors.toMap(NumberedTopic::name, topic -> topic, (older, newer) -> newer))
        .values();
  }

  /** Returns a history's reader for this log. */
  History.Reader reader(
      History past, Map<Integer, Long> start, boolean first, long now, Duration ttl) {
    Map<String, String> origins = new TreeMap<>(past.reader().origins());
    if (!topicId.isEmpty()) {
      origins.put(topicId, origin);
    }
    List<NumberedTopic> all =
        Stream.concat(
                numberedTopics(past, numbered).stream(),
                numbered ? topics.topics().stream() : Stream.empty())
            .distinct()
            .toList();
    return new History.Reader(
        topicId,
        origins,
        all,
        start,
        first ? ends : origin.equals(past.origin()) ? past.reader().backlog() : Map.of(),
        now,
        Math.max(
            past.reader().expiredBefore(), past.streams().isEmpty() ? 0 : now - ttl.toMillis()));
  }

  /** Returns the origin of a log of several topics that the table continues. */
  private static Optional<String> sharedOrigin(
      Topics kafka, EventTable table, History past, List<NumberedTopic> known) {
    if (known.isEmpty() && table.subscription().isSingle()) {
      return Optional.empty();
    }
    Map<String, String> ids =
        kafka.existing(table.subscription()).stream()
            .collect(Collectors.toMap(name -> name, kafka::id));
    boolean unchanged =
        !table.subscription().isSingle()
            && past.current().filter(stream -> stream.topic().equals(table.topic())).isPresent();
    return unchanged
        ? Optional.of(past.origin())
        : known.stream()
            .filter(
                topic ->
                    ids.containsKey(topic.name()) && topic.is(topic.name(), ids.get(topic.name())))
            .map(NumberedTopic::origin)
            .max(Comparator.comparing(past.origin()::equals));
  }

  private static String originOfTopic(
      Store store,
      Topics kafka,
      EventTable table,
      StartOptions options,
      History past,
      Map<Integer, Long> saved) {
    String topicId = kafka.id(table.topic());
    boolean sameName =
        past.current().filter(stream -> stream.topic().equals(table.topic())).isPresent();
    String known = past.reader().origins().get(topicId);
    if (known != null) {
      return known;
    }
    // Layout 1 and old brokers have no topic ids. Without an id, a topic of the same name counts as
    // the same topic if it reaches every offset that has been read.
    boolean plausible =
        sameName
            && (topicId.isEmpty() || !past.reader().origins().containsValue(past.origin()))
            && !Offsets.exceeds(
                Offsets.max(saved, past.reached(past.origin())),
                kafka.latestOffsets(table.topic()));
    if (plausible || (options.startsAt(StartOptions.SAME_OFFSETS) && !past.segments().isEmpty())) {
      return past.origin();
    }
    Stream<History> others =
        store.catalog().installed()
            ? store.catalog().histories().recorded().stream()
            : Stream.empty();
    return others
        .filter(history -> history.reader().topics().isEmpty())
        .map(history -> history.reader().origins().get(topicId))
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(topicId.isEmpty() ? newOrigin(table) : topicId);
  }

  private static String newOrigin(EventTable table) {
    return table.topic() + " from " + System.currentTimeMillis();
  }
}
