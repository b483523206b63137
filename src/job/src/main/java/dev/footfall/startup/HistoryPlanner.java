package dev.footfall.startup;

import dev.footfall.FootfallException;
import dev.footfall.cluster.Savepoint;
import dev.footfall.feature.Definitions;
import dev.footfall.history.HistoryResolver;
import dev.footfall.pipeline.fill.FillState;
import dev.footfall.pipeline.topic.TopicScan;
import dev.footfall.pipeline.topic.Topics;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.Manifest;
import dev.footfall.sql.DefinitionCompiler;
import dev.footfall.store.Store;
import dev.footfall.store.meta.Gap;
import dev.footfall.store.meta.Heartbeat;
import dev.footfall.store.meta.History;
import dev.footfall.store.meta.Offsets;
import dev.footfall.store.meta.ParsingRules;
import dev.footfall.store.meta.Segment;
import dev.footfall.store.meta.StoredPipeline;
import dev.footfall.store.meta.StoredStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;

/**
 * Works out at which offsets a starting job reads its topic, and which stored events precede them.
 * It writes nothing. It refuses a start that would skip records, unless the user accepts the loss.
 * {@link History} explains streams, segments and gaps.
 */
final class HistoryPlanner {
  private static final int SAMPLED_RECORDS = 1_000;

  private final Store store;
  private final Topics topics;
  private final EventTable table;
  private final String pipeline;
  private final HistoryResolver resolver;
  private final StartOptions options;
  private final String topicId;
  private final FirstOffsets firstOffsets;
  private final Map<Integer, Long> earliest;
  private final Map<Integer, Long> ends;
  private final long now = System.currentTimeMillis();

  HistoryPlanner(Store store, Topics topics, Definitions definitions, StartOptions options) {
    this.store = store;
    this.topics = topics;
    this.options = options;
    table = definitions.events();
    pipeline = definitions.pipeline();
    resolver = new HistoryResolver(store, table);
    topicId = topics.id(table.topic());

    earliest = topics.earliestOffsets(table.topic());
    ends = topics.latestOffsets(table.topic());
    firstOffsets = new FirstOffsets(topics, table, options, earliest, ends);
  }

  /**
   * Plans a start without state. A pipeline that is new to the topic inherits the events that
   * another pipeline has stored from it.
   */
  HistoryChange fresh() {
    History own = closed(resolver.own(pipeline));
    boolean otherTopic =
        own.current().filter(stream -> !stream.topic().equals(table.topic())).isPresent();
    History past = otherTopic ? History.empty(pipeline) : own;
    Optional<History> neighbour =
        past.segments().isEmpty() ? resolver.furthestOnTopic() : Optional.empty();
    String origin = origin(neighbour.orElse(past), Map.of());
    if (!past.segments().isEmpty()) {
      return withoutSavedOffsets(resolver.withBackfills(past), origin, false);
    }
    Map<Integer, Long> start = firstOffsets.chosen();
    past =
        resolver.withBackfills(neighbour.map(other -> inherit(other, origin, start)).orElse(past));
    past =
        firstOffsets.withGapOfNewPipeline(
            past,
            origin,
            start,
            past.segments().isEmpty() ? Gap.BEGINNING : readUntil(neighbour.orElse(past)));
    return new HistoryChange(
        past, origin, reader(past, origin, start, true), start, false, otherTopic ? own : null);
  }

  /** Plans a start from a savepoint or checkpoint. */
  HistoryChange resuming(Savepoint savepoint) {
    FillState state = savepoint.state();
    History latest = resolver.own(pipeline);
    History past =
        resolver.withBackfills(
            state == null ? closed(latest) : restoring(latest, state, savepoint.manifest()));
    Map<Integer, Long> saved =
        state == null
            ? past.last().map(last -> Offsets.max(last.from(), last.to())).orElse(Map.of())
            : state.offsets();
    String savedOrigin = state == null ? past.origin() : state.history().origin();
    String origin = origin(past, saved);
    if (!origin.equals(savedOrigin)) {
      boolean held = state == null || state.held().whole().contains(origin);
      return withoutSavedOffsets(
          savedOrigin.equals(latest.origin()) ? leavingOldTopic(past) : past, origin, held);
    }
    past = withoutFailedMove(past, latest);
    if (Offsets.exceeds(saved, ends)) {
      throw new FootfallException(
          "The topic "
              + table.topic()
              + " ends before the saved offsets, so it has lost its newest records. Rebuild the pipeline with `footfall run --fresh`.");
    }
    Map<Integer, Long> start = new TreeMap<>();
    // A negative offset marks a partition that the job had discovered but not yet read.
    saved.forEach(
        (partition, offset) ->
            start.put(
                partition, offset < 0 ? 0 : Math.max(offset, Offsets.at(earliest, partition))));
    past = skippingDeleted(past, origin, saved, start);
    if (state != null) {
      return new HistoryChange(past, origin, reader(past, origin, start, false), start, true, null);
    }
    // The saved offsets are unknown, but cannot be past the topic's end. The job will resume from
    // them.
    Map<Integer, Long> floor = Offsets.exceeds(start, saved) ? start : past.reader().start();
    return new HistoryChange(past, origin, reader(past, origin, floor, false), ends, true, null);
  }

  /**
   * Plans an upgrade while the old job is still running, so its final offsets are not yet known.
   */
  HistoryChange preview() {
    History past = resolver.withBackfills(closed(resolver.own(pipeline)));
    String origin = origin(past, Map.of());
    return origin.equals(past.origin())
        ? new HistoryChange(past, origin, reader(past, origin, ends, false), ends, true, null)
        : withoutSavedOffsets(past, origin, true);
  }

  /**
   * Plans a start for a pipeline that has a history but no saved offsets in this topic.
   *
   * @param held whether the job's state already counts the events that are stored from this topic
   */
  private HistoryChange withoutSavedOffsets(History past, String origin, boolean held) {
    boolean first = past.segments().stream().noneMatch(segment -> segment.origin().equals(origin));
    Map<Integer, Long> start =
        first
            ? firstOffsets.chosen()
            : Offsets.max(
                Offsets.max(earliest, past.skipped(origin)),
                held ? past.reached(origin) : Map.of());
    History history =
        first
            ? firstOffsets.withGapOfMove(past, origin, start, readUntil(past))
            : firstOffsets.withRetentionGap(past, origin, start, readUntil(past));
    return new HistoryChange(
        history, origin, reader(history, origin, start, first), start, false, null);
  }

  /**
   * Removes a move to another topic whose job never completed a checkpoint. After the rollback, a
   * second attempt then counts as the first.
   */
  private History withoutFailedMove(History past, History latest) {
    String tried = latest.origin();
    boolean failed =
        !tried.isEmpty() && !tried.equals(past.origin()) && past.reached(tried).isEmpty();
    return failed ? past.without(tried) : past;
  }

  /** Returns a wall-clock time up to which the history's job had read every record. */
  private long readUntil(History history) {
    long started = history.last().map(Segment::since).orElse(0L);
    return store.catalog().heartbeats(history.pipeline()).stream()
        .mapToLong(Heartbeat::currentAt)
        .filter(at -> at > 0)
        .min()
        .orElse(started);
  }

  /** Ends the history's open segment at the offsets of the job's last heartbeats. */
  private History closed(History history) {
    boolean read =
        !history.reader().topicId().isEmpty() || store.catalog().job(pipeline).isPresent();
    Map<Integer, Long> heartbeats = Offsets.of(store.catalog().heartbeats(pipeline));
    // Under layout 1, a run over a file recorded no offsets. It had read the whole topic.
    return history.reaching(
        read || Offsets.exceeds(heartbeats, Map.of()) ? heartbeats : ends, Segment.End.UNKNOWN);
  }

  /**
   * Returns the history for a restore. The events on which the state was built count again, even if
   * the topic has since been read under other definitions.
   */
  private History restoring(History latest, FillState state, Manifest manifest) {
    History saved = state.history();
    Segment last = saved.last().orElseThrow();
    Map<Integer, Long> heartbeats = Offsets.of(store.catalog().heartbeats(pipeline));
    if (latest
        .last()
        .filter(
            it ->
                it.stream() == last.stream()
                    && it.origin().equals(last.origin())
                    && it.from().equals(last.from()))
        .isPresent()) {
      return latest.reaching(Offsets.max(heartbeats, state.offsets()), Segment.End.UNKNOWN);
    }
    History past = latest.reaching(heartbeats, Segment.End.UNKNOWN);
    if (last.stream() == StoredStream.LAYOUT_1) {
      long since = store.catalog().pipeline(pipeline).map(StoredPipeline::since).orElse(now);
      if (past.stream(StoredStream.LAYOUT_1).isEmpty()) {
        past =
            past.with(
                StoredStream.ofLayout1(
                    pipeline,
                    manifest.topic(),
                    DefinitionCompiler.eventTable(manifest)
                        .map(old -> ParsingRules.of(old, store.settings()))
                        .orElse(null)));
      }
      return past.then(
          List.of(
              new Segment(
                  last.stream(),
                  last.origin(),
                  Map.of(),
                  state.offsets(),
                  Segment.End.UNKNOWN,
                  since)));
    } else if (!store.catalog().installed()
        || !store.catalog().histories().streams().contains(saved.current().orElseThrow())) {
      // The state comes from another namespace, so its events are not stored in this one.
      return past.with(saved.reader())
          .with(new Gap(last.origin(), state.offsets(), 0, now, now))
          .then(
              List.of(
                  new Segment(
                      Segment.ANY_STREAM,
                      last.origin(),
                      state.offsets(),
                      state.offsets(),
                      Segment.End.EXACT,
                      now)));
    }
    for (StoredStream stream : saved.streams()) {
      past = past.with(stream);
    }
    List<Segment> segments = new ArrayList<>(saved.segments());
    segments.set(segments.size() - 1, last.endingAt(state.offsets(), Segment.End.UNKNOWN));
    return past.then(segments);
  }

  /**
   * Returns the topic's origin: a known one if some pipeline has read this topic, or else a new
   * one.
   */
  private String origin(History past, Map<Integer, Long> saved) {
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
            && !Offsets.exceeds(Offsets.max(saved, past.reached(past.origin())), ends);
    if (plausible || (options.startsAt(StartOptions.SAME_OFFSETS) && !past.segments().isEmpty())) {
      return past.origin();
    }
    Stream<History> others =
        store.catalog().installed()
            ? store.catalog().histories().recorded().stream()
            : Stream.empty();
    return others
        .map(history -> history.reader().origins().get(topicId))
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(topicId.isEmpty() ? table.topic() + " from " + now : topicId);
  }

  private History.Reader reader(
      History past, String origin, Map<Integer, Long> start, boolean first) {
    Map<String, String> origins = new TreeMap<>(past.reader().origins());
    if (!topicId.isEmpty()) {
      origins.put(topicId, origin);
    }
    return new History.Reader(
        topicId,
        origins,
        start,
        first ? ends : origin.equals(past.origin()) ? past.reader().backlog() : Map.of(),
        now,
        Math.max(
            past.reader().expiredBefore(),
            past.streams().isEmpty() ? 0 : now - store.eventTtl().toMillis()));
  }

  private History skippingDeleted(
      History past, String origin, Map<Integer, Long> saved, Map<Integer, Long> start) {
    Set<Integer> unread = past.unread(origin, saved, start);
    if (unread.isEmpty()) {
      return past;
    }
    options.requireLossAccepted(
        "Kafka has deleted records of %s that the pipeline had not read, in the partitions %s. The features whose windows cover them will be incomplete. Raise the topic's retention."
            .formatted(table.topic(), unread));
    return past.with(
        Gap.ofRetention(origin, start, unread, topics.oldestTimes(table.topic()), readUntil(past)));
  }

  /**
   * Checks that the pipeline has read all of the topic that it is leaving, and adds a gap if the
   * user accepts a loss. The check is possible only if the old topic is on the same Kafka cluster.
   */
  private History leavingOldTopic(History past) {
    String old = past.current().map(StoredStream::topic).orElse(table.topic());
    if (old.equals(table.topic())
        || !(past.reader().topicId().isEmpty() || topics.id(old).equals(past.reader().topicId()))) {
      return past;
    }
    Map<Integer, Long> oldEnds = topics.latestOffsets(old);
    Map<Integer, Long> read = new TreeMap<>();
    oldEnds
        .keySet()
        .forEach(
            partition ->
                read.put(
                    partition,
                    Offsets.at(
                        Offsets.max(past.reached(past.origin()), past.reader().start()),
                        partition)));
    AtomicBoolean unread = new AtomicBoolean(Offsets.exceeds(topics.earliestOffsets(old), read));
    TopicScan.from(old, store.settings(), read, SAMPLED_RECORDS, record -> unread.set(true));
    if (!unread.get()) {
      return past;
    }
    options.requireLossAccepted(
        "The topic %s has records that the pipeline has not read, and a move to %s would lose them. Switch its producers over, and let the old definitions run until `footfall status` shows no lag."
            .formatted(old, table.topic()));
    return past.with(new Gap(past.origin(), oldEnds, readUntil(past), now, now));
  }

  /** Returns the part of another pipeline's history that precedes this pipeline's start offsets. */
  private History inherit(History other, String origin, Map<Integer, Long> start) {
    List<Gap> gaps =
        other.gaps().stream()
            .filter(gap -> !gap.origin().equals(origin) || !Offsets.exceeds(gap.upTo(), start))
            .toList();
    List<Segment> segments =
        other.segments().stream()
            .filter(
                segment ->
                    !segment.origin().equals(origin) || Offsets.exceeds(start, segment.from()))
            .map(
                segment ->
                    segment.origin().equals(origin)
                        ? segment.endingAt(Offsets.min(segment.to(), start), segment.end())
                        : segment)
            .toList();
    List<StoredStream> streams =
        other.streams().stream()
            .filter(
                stream ->
                    stream.backfilled()
                        ? stream.sharesUsers(table)
                        : segments.stream().anyMatch(segment -> segment.stream() == stream.id()))
            .toList();
    return new History(pipeline, streams, segments, gaps, Set.of(), other.reader());
  }
}
