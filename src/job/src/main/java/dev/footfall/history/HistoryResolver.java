package dev.footfall.history;

import dev.footfall.schema.EventTable;
import dev.footfall.schema.SourceChange;
import dev.footfall.schema.Subscription;
import dev.footfall.sql.DefinitionCompiler;
import dev.footfall.store.Store;
import dev.footfall.store.event.StoredEvent;
import dev.footfall.store.hbase.KeyRange;
import dev.footfall.store.meta.Histories;
import dev.footfall.store.meta.History;
import dev.footfall.store.meta.Offsets;
import dev.footfall.store.meta.ParsingRules;
import dev.footfall.store.meta.Segment;
import dev.footfall.store.meta.StoredPipeline;
import dev.footfall.store.meta.StoredStream;
import dev.footfall.store.meta.TableKey;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Works out which stored events belong to an event table, even if its pipeline has never run. The
 * result is a {@link History}, which can include backfills and the events that another pipeline
 * stored from the same topic.
 */
public final class HistoryResolver {
  /**
   * The number of rows to sample from the start of the event table. Row keys are salted, so these
   * rows belong to a random set of users.
   */
  private static final int SAMPLED_ROWS = 10_000;

  private final Store store;
  private final EventTable table;
  private final Histories histories;

  public HistoryResolver(Store store, EventTable table) {
    this.store = store;
    this.table = table;
    histories = store.catalog().histories();
  }

  /** Returns the stored events that the pipeline would count if it were started now. */
  public History forReading(String pipeline) {
    History base =
        store.catalog().manifest(pipeline).stream()
            .flatMap(manifest -> manifest.tables().stream())
            .map(installed -> own(new TableKey(pipeline, installed.id())))
            .filter(this::reads)
            .max(
                Comparator.comparing(
                    history -> history.current().filter(this::isOfTopic).isPresent()))
            .or(this::furthestOnTopic)
            .orElse(History.empty(TableKey.first(pipeline)));
    // A job that is reading its topic again has replaced the stored events only up to the
    // offsets in its heartbeats. Beyond those offsets, the older rows still count.
    History history =
        withBackfills(
            base.reaching(Offsets.of(store.catalog().heartbeats(base.key())), Segment.End.UNKNOWN));
    return hasNewParsingRules(history) ? withCorrections(history, event -> {}) : history;
  }

  /** Returns a table's own history, which is empty if its pipeline has stored no events for it. */
  public History own(TableKey key) {
    return histories
        .recorded(key)
        .or(() -> histories.underLayout1(key).map(this::ofLayout1))
        .orElseGet(() -> History.empty(key));
  }

  /**
   * Returns the history of a pipeline that stores the same topic under the same {@code user_id}. If
   * there are several, it picks the one that has read furthest.
   */
  public Optional<History> furthestOnTopic() {
    if (!store.catalog().installed()) {
      return Optional.empty();
    }
    Stream<History> unrecorded =
        store.catalog().pipelines().stream()
            .filter(
                stored ->
                    stored.guest() == null
                        && stored.manifest().topics().contains(table.topic())
                        && histories.recorded(TableKey.first(stored.name())).isEmpty())
            .map(this::ofLayout1);
    return Stream.concat(histories.recorded().stream(), unrecorded)
        .filter(
            history ->
                history
                    .current()
                    .filter(
                        stream -> stream.topic().equals(table.topic()) && stream.sharesUsers(table))
                    .isPresent())
        .map(
            history ->
                history.reaching(
                    Offsets.of(
                        store.catalog().heartbeats(history.key()).stream()
                            .filter(heartbeat -> heartbeat.topic().equals(table.topic()))
                            .toList()),
                    Segment.End.UNKNOWN))
        .max(
            Comparator.comparingLong(
                history ->
                    history.reached(history.origin()).values().stream().reduce(0L, Long::sum)));
  }

  /**
   * Adds the finished backfills of the history's topics. A backfill that was stored under a
   * different {@code user_id} is dropped if the same source has been loaded again under the current
   * one. A backfill counts for only one of a pipeline's tables.
   */
  public History withBackfills(History history) {
    List<History> others = otherTables(history.key());
    List<StoredStream> usable =
        Stream.concat(history.streams().stream().map(StoredStream::topic), Stream.of(table.topic()))
            .distinct()
            .flatMap(topic -> histories.loads(topic).stream())
            .distinct()
            .filter(load -> load.sharesUsers(table))
            .filter(load -> others.stream().noneMatch(other -> isFor(other, load)))
            .toList();
    List<StoredStream> streams = new ArrayList<>(history.streams());
    streams.removeIf(stream -> stream.backfilled() && !sharesKey(stream));
    streams.removeIf(
        stream ->
            stream.backfilled()
                && !stream.sharesUsers(table)
                && usable.stream()
                    .anyMatch(load -> load.id() > 0 && source(load).equals(source(stream))));
    usable.stream()
        .filter(
            load ->
                history.streams().stream().noneMatch(known -> known.origin().equals(load.origin())))
        .forEach(streams::add);
    return history.withStreams(streams);
  }

  /**
   * Whether the history has stored events, and this event table parses records differently from the
   * history's current stream.
   */
  public boolean hasNewParsingRules(History history) {
    return !history.streams().isEmpty()
        && !ParsingRules.of(table, store.settings())
            .equals(history.current().map(StoredStream::parsingRules).orElse(null));
  }

  /**
   * Reads a sample of the history and passes each event to the observer. Returns the history with
   * the changes of source field that the sample proves to be corrections rather than renames.
   */
  public History withCorrections(History history, Consumer<PastEvent> observer) {
    KeyRange sample;
    try (Stream<StoredEvent> rows =
        table.keyed() ? store.versions().scan(KeyRange.ALL) : store.events().scan(KeyRange.ALL)) {
      sample =
          rows.skip(SAMPLED_ROWS)
              .findFirst()
              .map(row -> new KeyRange(KeyRange.ALL.start(), row.key()))
              .orElse(KeyRange.ALL);
    }
    Set<SourceChange> corrections = new HashSet<>(history.corrections());
    EventHistory events =
        new EventHistory(store, history, table, Thread.currentThread().getContextClassLoader());
    try (Stream<PastEvent> found = events.scan(sample)) {
      found.forEach(
          event -> {
            corrections.addAll(events.corrections(event));
            observer.accept(event);
          });
    }
    return history.withCorrections(corrections);
  }

  /** Whether another of the pipeline's tables has stored events from one of this table's topics. */
  public boolean isReadByAnotherTable(TableKey key) {
    return otherTables(key).stream()
        .flatMap(other -> other.streams().stream())
        .anyMatch(
            stream -> !stream.backfilled() && Subscription.overlap(stream.topic(), table.topic()));
  }

  private List<History> otherTables(TableKey key) {
    return histories.of(key.pipeline()).stream()
        .filter(other -> other.table() != key.table())
        .toList();
  }

  /** Whether another table counts a backfill already, or has taken over its topic from this one. */
  private boolean isFor(History other, StoredStream load) {
    return other.loads().stream().anyMatch(known -> known.origin().equals(load.origin()))
        || (!Subscription.overlap(load.topic(), table.topic())
            && other
                .current()
                .filter(stream -> Subscription.overlap(load.topic(), stream.topic()))
                .isPresent());
  }

  private boolean sharesKey(StoredStream stream) {
    ParsingRules rules = stream.parsingRules();
    return rules == null ? !table.keyed() : rules.sharesKey(table);
  }

  private boolean reads(History history) {
    return history.streams().stream()
        .anyMatch(stream -> !stream.backfilled() && isOfTopic(stream) && sharesKey(stream));
  }

  private boolean isOfTopic(StoredStream stream) {
    return stream.topic().equals(table.topic());
  }

  private History ofLayout1(StoredPipeline pipeline) {
    return histories.ofLayout1(
        pipeline,
        DefinitionCompiler.eventTables(pipeline.manifest()).stream()
            .findFirst()
            .map(old -> ParsingRules.of(old, store.settings()))
            .orElse(null));
  }

  private static String source(StoredStream load) {
    return Objects.requireNonNull(load.load()).source();
  }
}
