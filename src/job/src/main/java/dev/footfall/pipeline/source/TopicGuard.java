package dev.footfall.pipeline.source;

import static java.util.stream.Collectors.joining;

import dev.footfall.FootfallException;
import dev.footfall.config.Settings;
import dev.footfall.pipeline.topic.Topics;
import dev.footfall.store.Store;
import dev.footfall.store.meta.Gap;
import dev.footfall.store.meta.History;
import dev.footfall.store.meta.NumberedTopic;
import dev.footfall.store.meta.Offsets;
import dev.footfall.store.meta.Segment;
import dev.footfall.store.meta.TableKey;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Protects one source reader from two faults: reading a recreated topic at the old topic's offsets,
 * and silently losing records that Kafka has deleted before they were read.
 */
final class TopicGuard implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(TopicGuard.class);

  /**
   * The topics' ids are checked after any pause between polls that is longer than this, because
   * deleting and recreating a topic always causes a longer pause.
   */
  private static final long PAUSE_MILLIS = 100;

  private static final long CHECK_EVERY_MILLIS = 5_000;
  private static final Duration TIMEOUT = Duration.ofSeconds(2);

  private final Settings settings;
  private final List<SourceStart> tables;
  private final TopicRoutes routes;
  private final Topics topics;
  private long polledAt;
  private long checkedAt;

  TopicGuard(Topics topics, List<SourceStart> tables, TopicRoutes routes) {
    this.topics = topics;
    this.tables = tables;
    this.routes = routes;
    settings = topics.settings();
  }

  /**
   * Returns the start offsets in a table's history. The job reads nothing below them, because those
   * records are either stored already or deleted. The map is empty if the job stores no events.
   */
  Map<Integer, Long> startOffsets(int table) {
    SourceStart start = tables.get(table);
    if (!start.ownsHistory()) {
      return Map.of();
    }
    try (Store store = Store.open(settings)) {
      return store.catalog().histories().of(start.history()).reader().start();
    }
  }

  /**
   * Returns the current end offsets of a table's partitions, or an empty map if the job stores no
   * events.
   */
  Map<Integer, Long> endOffsets(int table) {
    return tables.get(table).ownsHistory() ? routes.topicsOf(table).latestOffsets() : Map.of();
  }

  /** Returns the earliest offsets of a topic's partitions, or an empty map if it is gone. */
  Map<Integer, Long> earliestOffsets(String topic) {
    return topics.earliestOffsets(topic);
  }

  /**
   * Checks the topics' ids after a pause, and otherwise every few seconds. The reader calls this
   * before each poll, so this is the per-event path.
   */
  void beforePoll() {
    long now = System.currentTimeMillis();
    if (now - polledAt > PAUSE_MILLIS || now - checkedAt > CHECK_EVERY_MILLIS) {
      requireSameTopics();
      now = System.currentTimeMillis();
      checkedAt = now;
    }
    polledAt = now;
  }

  /**
   * Returns the exception to throw when Kafka does not have the offsets that the reader asked for.
   * If the pipeline can do without the missing records, the exception restarts the job at a later
   * offset. Otherwise the exception ends the job.
   */
  RuntimeException failureFor(OffsetOutOfRangeException cause) {
    requireSameTopics();
    String positions =
        cause.offsetOutOfRangePartitions().entrySet().stream()
            .map(entry -> "offset " + entry.getValue() + " of " + entry.getKey())
            .sorted()
            .collect(joining(", "));
    boolean deleted =
        cause.offsetOutOfRangePartitions().entrySet().stream()
            .allMatch(
                entry ->
                    entry.getValue()
                        < Offsets.at(
                            topics.earliestOffsets(entry.getKey().topic()),
                            entry.getKey().partition()));
    if (deleted
        && cause.partitions().stream()
            .map(partition -> routes.of(partition.topic()).table())
            .distinct()
            .allMatch(this::skipDeleted)) {
      return new RecordsSkippedException(
          "Kafka has deleted "
              + positions
              + ", which the pipeline can do without. The job continues from the oldest record.");
    }
    return new SuppressRestartsException(
        new FootfallException(
            "Kafka no longer has "
                + positions
                + ", where the job must go on. "
                + (deleted
                    ? "Kafka has deleted unread records. Raise the topic's retention, and continue without them with `footfall run --accept-loss`."
                    : "The topic has lost its newest records, or was recreated. Use `footfall run`."),
            cause));
  }

  @Override
  public void close() {
    topics.close();
  }

  static RuntimeException recreated(String topic) {
    return new SuppressRestartsException(
        new FootfallException(
            "The topic "
                + topic
                + " was recreated, so the job's offsets mean nothing in it. `footfall run` continues from its first record, and keeps the pipeline's state and history."));
  }

  private void requireSameTopics() {
    List<NumberedTopic> expected =
        routes.assigned().stream()
            .map(TopicRoutes.Route::topic)
            .filter(topic -> !topic.id().isEmpty())
            .toList();
    Map<String, String> ids = Map.of();
    try {
      ids = topics.ids(expected.stream().map(NumberedTopic::name).toList(), TIMEOUT);
    } catch (FootfallException unreachable) {
      LOG.debug("The topics' ids are checked again later", unreachable);
    }
    for (NumberedTopic topic : expected) {
      if (!topic.is(topic.name(), ids.getOrDefault(topic.name(), ""))) {
        throw recreated(topic.name());
      }
    }
  }

  /**
   * Tries to move a table's start to the earliest offsets, and returns whether it succeeded.
   * Records may be skipped only if they are stored already, or if they were in the topic before the
   * pipeline first read it.
   */
  private boolean skipDeleted(int table) {
    if (!tables.get(table).ownsHistory()) {
      return false;
    }
    TableKey key = tables.get(table).history();
    Map<Integer, Long> earliest = routes.topicsOf(table).earliestOffsets();
    Map<Integer, Long> times = routes.topicsOf(table).oldestTimes();
    try (Store store = Store.open(settings)) {
      Map<Integer, Long> read = Offsets.of(store.catalog().heartbeats(key));
      store
          .catalog()
          .histories()
          .change(key, history -> withStartAt(history, read, earliest, times));
      return !Offsets.exceeds(earliest, store.catalog().histories().of(key).reader().start());
    }
  }

  /**
   * Returns the history with its start moved to the earliest offsets, and with a gap for any
   * skipped records that were never read. Returns the history unchanged if the move would lose
   * records that arrived after the pipeline first read the topic.
   */
  static History withStartAt(
      History history,
      Map<Integer, Long> read,
      Map<Integer, Long> earliest,
      Map<Integer, Long> oldestTimes) {
    Segment open = history.last().orElseThrow();
    History closed = history.reaching(read, Segment.End.UNKNOWN);
    Map<Integer, Long> from = Offsets.max(history.reader().start(), earliest);
    Set<Integer> unread = closed.unread(open.origin(), history.reader().start(), from);
    if (unread.stream()
        .anyMatch(
            partition ->
                Offsets.at(from, partition) > Offsets.at(history.reader().backlog(), partition))) {
      return history;
    }
    boolean first =
        history.segments().stream().allMatch(segment -> segment.origin().equals(open.origin()));
    History skipped =
        unread.isEmpty()
            ? closed
            : closed.with(
                Gap.ofRetention(
                    open.origin(),
                    from,
                    unread,
                    oldestTimes,
                    first ? Gap.BEGINNING : open.since()));
    return skipped
        .then(
            List.of(
                new Segment(
                    open.stream(), open.origin(), from, Map.of(), Segment.End.OPEN, open.since())))
        .with(history.reader().from(from));
  }
}
