package dev.footfall.pipeline.source;

import static java.util.stream.Collectors.joining;

import dev.footfall.FootfallException;
import dev.footfall.config.Settings;
import dev.footfall.pipeline.topic.Topics;
import dev.footfall.store.Store;
import dev.footfall.store.meta.Gap;
import dev.footfall.store.meta.History;
import dev.footfall.store.meta.Offsets;
import dev.footfall.store.meta.Segment;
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
   * The topic's id is checked after any pause between polls that is longer than this, because
   * deleting and recreating a topic always causes a longer pause.
   */
  private static final long PAUSE_MILLIS = 100;

  private static final long CHECK_EVERY_MILLIS = 5_000;
  private static final Duration TIMEOUT = Duration.ofSeconds(2);

  private final Settings settings;
  private final String topic;
  private final SourceStart start;
  private final Topics topics;
  private long polledAt;
  private long checkedAt;

  TopicGuard(Settings settings, String topic, SourceStart start) {
    this.settings = settings;
    this.topic = topic;
    this.start = start;
    topics = new Topics(settings);
  }

  /**
   * Returns the start offsets in the pipeline's history. The job reads nothing below them, because
   * those records are either stored already or deleted. The map is empty if the job stores no
   * events.
   */
  Map<Integer, Long> startOffsets() {
    String pipeline = start.pipeline();
    if (pipeline == null) {
      return Map.of();
    }
    try (Store store = Store.open(settings)) {
      return store.catalog().histories().of(pipeline).reader().start();
    }
  }

  /** Returns the partitions' current end offsets, or an empty map if the job stores no events. */
  Map<Integer, Long> endOffsets() {
    return start.pipeline() == null ? Map.of() : topics.latestOffsets(topic);
  }

  /**
   * Checks the topic's id after a pause, and otherwise every few seconds. The reader calls this
   * before each poll, so this is the per-event path.
   */
  void beforePoll() {
    long now = System.currentTimeMillis();
    if (now - polledAt > PAUSE_MILLIS || now - checkedAt > CHECK_EVERY_MILLIS) {
      requireSameTopic();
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
    requireSameTopic();
    String positions =
        cause.offsetOutOfRangePartitions().entrySet().stream()
            .map(entry -> "offset " + entry.getValue() + " of " + entry.getKey())
            .sorted()
            .collect(joining(", "));
    Map<Integer, Long> earliest = topics.earliestOffsets(topic);
    boolean deleted =
        cause.offsetOutOfRangePartitions().entrySet().stream()
            .allMatch(entry -> entry.getValue() < Offsets.at(earliest, entry.getKey().partition()));
    if (deleted && skipTo(earliest)) {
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

  private void requireSameTopic() {
    String id = "";
    try {
      id = start.topicId().isEmpty() ? "" : topics.id(topic, TIMEOUT);
    } catch (FootfallException unreachable) {
      LOG.debug("The topic's id is checked again later", unreachable);
    }
    if (!id.isEmpty() && !id.equals(start.topicId())) {
      throw new SuppressRestartsException(
          new FootfallException(
              "The topic "
                  + topic
                  + " was recreated, so the job's offsets mean nothing in it. `footfall run` continues from its first record, and keeps the pipeline's state and history."));
    }
  }

  /**
   * Tries to move the pipeline's start to the earliest offsets, and returns whether it succeeded.
   * Records may be skipped only if they are stored already, or if they were in the topic before the
   * pipeline first read it.
   */
  private boolean skipTo(Map<Integer, Long> earliest) {
    String pipeline = start.pipeline();
    if (pipeline == null) {
      return false;
    }
    try (Store store = Store.open(settings)) {
      Map<Integer, Long> read = Offsets.of(store.catalog().heartbeats(pipeline));
      Map<Integer, Long> times = topics.oldestTimes(topic);
      store
          .catalog()
          .histories()
          .change(pipeline, history -> withStartAt(history, read, earliest, times));
      return !Offsets.exceeds(earliest, store.catalog().histories().of(pipeline).reader().start());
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
