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
 * Keeps one reader from taking another topic's records for its own, and from losing records in
 * silence.
 */
final class TopicGuard implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(TopicGuard.class);

  /** Deleting a topic and making it anew leaves a longer pause than this between two records. */
  private static final long PAUSE_MILLIS = 100;

  private static final long CHECK_EVERY_MILLIS = 5_000;
  private static final Duration PATIENCE = Duration.ofSeconds(2);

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

  /** The offsets below which the job reads nothing, because history has them or they are gone. */
  Map<Integer, Long> floor() {
    String pipeline = start.pipeline();
    if (pipeline == null) {
      return Map.of();
    }
    try (Store store = Store.open(settings)) {
      return store.catalog().histories().of(pipeline).reader().start();
    }
  }

  /** Where the partitions end now, for a job that stores events. */
  Map<Integer, Long> ends() {
    return start.pipeline() == null ? Map.of() : topics.latestOffsets(topic);
  }

  /** Comes before each poll. This is the per-event path. */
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
   * The failure for offsets that Kafka does not have. It ends the job, unless a restart can go on
   * without loss.
   */
  RuntimeException missing(OffsetOutOfRangeException cause) {
    requireSameTopic();
    String places =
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
          "Retention has taken "
              + places
              + ", which the pipeline can do without. The job goes on from the oldest record.");
    }
    return new SuppressRestartsException(
        new FootfallException(
            "Kafka no longer has "
                + places
                + ", where the job must go on. "
                + (deleted
                    ? "Retention has taken unread records. Raise the topic's retention, and go on without them by `footfall run --accept-loss`."
                    : "The topic has lost its newest records, or was made anew. Use `footfall run`."),
            cause));
  }

  @Override
  public void close() {
    topics.close();
  }

  private void requireSameTopic() {
    String id = "";
    try {
      id = start.topicId().isEmpty() ? "" : topics.id(topic, PATIENCE);
    } catch (FootfallException unreachable) {
      LOG.debug("The topic's id is checked again later", unreachable);
    }
    if (!id.isEmpty() && !id.equals(start.topicId())) {
      throw new SuppressRestartsException(
          new FootfallException(
              "The topic "
                  + topic
                  + " was made anew, so the job's offsets mean nothing in it. `footfall run` goes on from its first record, and keeps the pipeline's state and history."));
    }
  }

  /**
   * Moves the pipeline's start past records that are stored already, or that are older than the
   * pipeline.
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
          .change(pipeline, history -> skipping(history, read, earliest, times));
      return !Offsets.exceeds(earliest, store.catalog().histories().of(pipeline).reader().start());
    }
  }

  /**
   * The history with its start moved to the earliest offsets; or as it is, if that would lose
   * records.
   */
  static History skipping(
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
