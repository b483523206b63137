package dev.footfall.startup;

import dev.footfall.FootfallException;
import dev.footfall.cluster.Savepoint;
import dev.footfall.history.HistoryResolver;
import dev.footfall.pipeline.fill.FillState;
import dev.footfall.pipeline.topic.Topics;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.Manifest;
import dev.footfall.schema.Subscription;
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
import dev.footfall.store.meta.TableKey;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * Works out at which offsets a starting job reads one event table, and which stored events precede
 * them. It writes nothing. It refuses a start that would skip records, unless the user accepts the
 * loss. {@link History} explains streams, segments and gaps.
 */
final class HistoryPlanner {

  private final Store store;
  private final Topics topics;
  private final EventTable table;
  private final TableKey key;
  private final HistoryResolver resolver;
  private final StartOptions options;
  private final KeyedCheck keyed;

  private final long now = System.currentTimeMillis();

  HistoryPlanner(Store store, Topics topics, EventTable table, TableKey key, StartOptions options) {
    this.store = store;
    this.topics = topics;
    this.options = options;
    this.table = table;
    this.key = key;
    resolver = new HistoryResolver(store, table);
    keyed = new KeyedCheck(table, store.settings(), options);
  }

  /**
   * Plans a start without state. A pipeline that is new to the topic inherits the events that
   * another pipeline has stored from it.
   */
  HistoryChange fresh() {
    History own = closed(resolver.own(key));
    boolean abandoned =
        keyed.conflict(own).isPresent()
            || own.current()
                .filter(stream -> !Subscription.overlap(stream.topic(), table.topic()))
                .isPresent();
    History past = abandoned ? History.empty(key) : own;
    Optional<History> neighbour =
        past.segments().isEmpty() && !resolver.isReadByAnotherTable(key)
            ? resolver.furthestOnTopic().filter(other -> keyed.conflict(other).isEmpty())
            : Optional.empty();
    TableLog log = log(neighbour.orElse(past), Map.of());
    String origin = log.origin();
    FirstOffsets firstOffsets = new FirstOffsets(log, table, options);
    if (!past.segments().isEmpty()) {
      return withoutSavedOffsets(resolver.withBackfills(past), log, false);
    }
    Map<Integer, Long> start = firstOffsets.chosen();
    past =
        resolver.withBackfills(neighbour.map(other -> inherit(other, origin, start)).orElse(past));
    keyed.requireBeginning(past, log);
    past =
        firstOffsets.withGapOfNewPipeline(
            past,
            origin,
            start,
            past.segments().isEmpty() ? Gap.BEGINNING : readUntil(neighbour.orElse(past)));
    return new HistoryChange(
        past, log, reader(past, log, start, true), start, false, abandoned ? own : null);
  }

  /** Plans a start from a savepoint or checkpoint. A table that it lacks starts afresh. */
  HistoryChange resuming(Savepoint savepoint) {
    FillState state = savepoint.state();
    if (savepoint.manifest().table(key.table()).isEmpty()) {
      return fresh();
    }
    History latest = resolver.own(key);
    History past =
        resolver.withBackfills(
            state == null ? closed(latest) : restoring(latest, state, savepoint.manifest()));
    keyed.requireContinuable(past);
    Map<Integer, Long> saved =
        state == null
            ? past.last().map(last -> Offsets.max(last.from(), last.to())).orElse(Map.of())
            : state.offsets(key.table());
    String savedOrigin = state == null ? past.origin() : state.history(key.table()).origin();
    TableLog log = log(past, saved);
    String origin = log.origin();
    Map<Integer, Long> ends = log.ends();
    if (!origin.equals(savedOrigin)) {
      boolean held = state == null || state.held(key.table()).whole().contains(origin);
      return withoutSavedOffsets(
          savedOrigin.equals(latest.origin()) ? leaving(past, log) : past, log, held);
    }
    past = leaving(withoutFailedMove(past, latest), log);
    if (Offsets.exceeds(saved, ends)) {
      throw new FootfallException(
          "The topic "
              + table.topic()
              + " ends before the saved offsets, so it has lost its newest records. Rebuild the pipeline with `footfall run --fresh`.");
    }
    keyed.requireDeletions(log, saved);
    Map<Integer, Long> start = new TreeMap<>();
    // A negative offset marks a partition that the job had discovered but not yet read.
    saved.forEach(
        (partition, offset) ->
            start.put(
                partition,
                offset < 0 ? 0 : Math.max(offset, Offsets.at(log.earliest(), partition))));
    // Without saved offsets, the job has read one topic, which is the first of any list.
    Map<Integer, Long> read = state == null ? Offsets.max(saved, Map.of(0, 0L)) : saved;
    past =
        new FirstOffsets(log, table, options)
            .withNewTopics(skippingDeleted(past, log, saved, start), read, start, readUntil(past));

    if (state != null) {
      return new HistoryChange(past, log, reader(past, log, start, false), start, true, null);
    }
    // The saved offsets are unknown, but cannot be past the topic's end. The job will resume from
    // them.
    Map<Integer, Long> floor = Offsets.exceeds(start, saved) ? start : past.reader().start();
    return new HistoryChange(past, log, reader(past, log, floor, false), ends, true, null);
  }

  /**
   * Plans an upgrade while the old job is still running, so its final offsets are not yet known.
   */
  HistoryChange preview() {
    History past = resolver.withBackfills(closed(resolver.own(key)));
    if (past.segments().isEmpty()) {
      return fresh();
    }
    keyed.requireContinuable(past);
    TableLog log = log(past, Map.of());
    if (!log.origin().equals(past.origin())) {
      return withoutSavedOffsets(past, log, true);
    }
    Map<Integer, Long> start = new TreeMap<>(log.ends());
    past =
        new FirstOffsets(log, table, options)
            .withNewTopics(past, past.begun(log.origin()), start, readUntil(past));
    return new HistoryChange(past, log, reader(past, log, start, false), start, true, null);
  }

  /**
   * Plans a start for a pipeline that has a history but no saved offsets in this topic.
   *
   * @param held whether the job's state already counts the events that are stored from this topic
   */
  private HistoryChange withoutSavedOffsets(History past, TableLog log, boolean held) {
    String origin = log.origin();
    FirstOffsets firstOffsets = new FirstOffsets(log, table, options);
    boolean first = past.segments().stream().noneMatch(segment -> segment.origin().equals(origin));
    Map<Integer, Long> start =
        first
            ? firstOffsets.chosen()
            : Offsets.max(
                Offsets.max(log.earliest(), past.skipped(origin)),
                held ? past.reached(origin) : Map.of());
    History history =
        first
            ? firstOffsets.withGapOfMove(past, origin, start, readUntil(past))
            : firstOffsets.withRetentionGap(
                firstOffsets.withNewTopics(past, past.begun(origin), start, readUntil(past)),
                origin,
                start,
                readUntil(past));
    return new HistoryChange(history, log, reader(history, log, start, first), start, false, null);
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
    return store.catalog().heartbeats(history.key()).stream()
        .mapToLong(Heartbeat::currentAt)
        .filter(at -> at > 0)
        .min()
        .orElse(started);
  }

  /** Ends the history's open segment at the offsets of the job's last heartbeats. */
  private History closed(History history) {
    boolean read =
        !history.reader().topicId().isEmpty() || store.catalog().job(key.pipeline()).isPresent();
    Map<Integer, Long> heartbeats = Offsets.of(store.catalog().heartbeats(key));
    // Under layout 1, a run over a file recorded no offsets. It had read the whole topic.
    return history.reaching(
        read || !table.subscription().isSingle() || Offsets.exceeds(heartbeats, Map.of())
            ? heartbeats
            : topics.latestOffsets(table.topic()),
        Segment.End.UNKNOWN);
  }

  /**
   * Returns the history for a restore. The events on which the state was built count again, even if
   * the topic has since been read under other definitions.
   */
  private History restoring(History latest, FillState state, Manifest manifest) {
    History saved = state.history(key.table());
    Map<Integer, Long> offsets = state.offsets(key.table());
    Segment last = saved.last().orElseThrow();
    Map<Integer, Long> heartbeats = Offsets.of(store.catalog().heartbeats(key));
    if (latest
        .last()
        .filter(
            it ->
                it.stream() == last.stream()
                    && it.origin().equals(last.origin())
                    && it.from().equals(last.from()))
        .isPresent()) {
      return latest.reaching(Offsets.max(heartbeats, offsets), Segment.End.UNKNOWN);
    }
    History past = latest.reaching(heartbeats, Segment.End.UNKNOWN);
    if (last.stream() == StoredStream.LAYOUT_1) {
      long since = store.catalog().pipeline(key.pipeline()).map(StoredPipeline::since).orElse(now);
      if (past.stream(StoredStream.LAYOUT_1).isEmpty()) {
        past =
            past.with(
                StoredStream.ofLayout1(
                    key.pipeline(),
                    manifest.topics().get(0),
                    DefinitionCompiler.eventTables(manifest).stream()
                        .findFirst()
                        .map(old -> ParsingRules.of(old, store.settings()))
                        .orElse(null)));
      }
      return past.then(
          List.of(
              new Segment(
                  last.stream(), last.origin(), Map.of(), offsets, Segment.End.UNKNOWN, since)));
    } else if (!store.catalog().installed()
        || !store.catalog().histories().streams().contains(saved.current().orElseThrow())) {
      // The state comes from another namespace, so its events are not stored in this one.
      return past.with(saved.reader())
          .with(new Gap(last.origin(), offsets, 0, now, now))
          .then(
              List.of(
                  new Segment(
                      Segment.ANY_STREAM,
                      last.origin(),
                      offsets,
                      offsets,
                      Segment.End.EXACT,
                      now)));
    }
    for (StoredStream stream : saved.streams()) {
      past = past.with(stream);
    }
    List<Segment> segments = new ArrayList<>(saved.segments());
    segments.set(segments.size() - 1, last.endingAt(offsets, Segment.End.UNKNOWN));
    return past.then(segments);
  }

  private History skippingDeleted(
      History past, TableLog log, Map<Integer, Long> saved, Map<Integer, Long> start) {
    String origin = log.origin();
    Set<Integer> unread = past.unread(origin, saved, start);
    if (unread.isEmpty()) {
      return past;
    }
    options.requireLossAccepted(
        "Kafka has deleted records of %s that the pipeline had not read, in the partitions %s. The features whose windows cover them will be incomplete. Raise the topic's retention."
            .formatted(table.topic(), unread));
    return past.with(
        Gap.ofRetention(origin, start, unread, log.topics().oldestTimes(), readUntil(past)));
  }

  private TableLog log(History past, Map<Integer, Long> saved) {
    return TableLog.find(store, topics, table, options, past, saved);
  }

  private History.Reader reader(
      History past, TableLog log, Map<Integer, Long> start, boolean first) {
    return log.reader(
        past, start, first, now, past.streams().isEmpty() ? Duration.ZERO : store.eventTtl());
  }

  private History leaving(History past, TableLog log) {
    return new LeftTopics(topics, table, options).check(past, log, readUntil(past));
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
    return new History(
        key.pipeline(), key.table(), streams, segments, gaps, Set.of(), other.reader());
  }
}
