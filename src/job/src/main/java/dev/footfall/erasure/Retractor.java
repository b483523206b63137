package dev.footfall.erasure;

import dev.footfall.eval.EventEvaluator;
import dev.footfall.event.EventRow;
import dev.footfall.feature.Definitions;
import dev.footfall.feature.View;
import dev.footfall.history.EventHistory;
import dev.footfall.history.PastEvent;
import dev.footfall.history.TableHistory;
import dev.footfall.store.Store;
import dev.footfall.store.meta.Heartbeat;
import dev.footfall.store.meta.HistoryExtent;
import dev.footfall.store.meta.StoredPipeline;
import dev.footfall.window.AggregateInput;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Has one pipeline's running job take erased users' events out of its views under other keys.
 *
 * <p>Subtracting an event that the job never counted would spoil other users' values, and the job
 * drops a user's events once it learns of the erasure. A stored event is therefore retracted only
 * if a checkpoint had it before the erasure was recorded, or if the job has stored it since,
 * without a restart. If any event of a user is in doubt, none is retracted.
 */
final class Retractor {
  /** Keeps a request well within HBase's usual limit of 10 MB for a cell. */
  private static final long MAX_BYTES = 5_000_000;

  private static final int JSON_BYTES_PER_INPUT = 24;

  /** A job needs one checkpoint to fetch a request, and another to confirm it. */
  private static final int MAX_CHECKPOINTS = 10;

  /** A user's events in one view. */
  record Target(String user, String pipeline, String view) {}

  private final Store store;
  private final Definitions definitions;
  private final Eraser.Job job;
  private final String attempt;
  private final List<TableHistory> histories;
  private final EventHistory events;
  private final Function<String, EventEvaluator> evaluators;
  private final List<View> views;
  private final Set<String> users = new LinkedHashSet<>();

  /**
   * Must be created before the erasure is recorded, which hides the users' events from later
   * readers.
   */
  Retractor(
      Store store,
      StoredPipeline pipeline,
      Definitions definitions,
      List<View> views,
      Eraser.Job job) {
    this.store = store;
    this.definitions = definitions;
    this.job = job;
    this.views = views;
    ClassLoader userCode = Thread.currentThread().getContextClassLoader();
    attempt = job.attempt();
    // The job itself takes out the rows of keyed tables.
    histories =
        TableHistory.of(store.catalog(), pipeline, definitions.tables()).stream()
            .filter(source -> !source.table().keyed())
            .toList();
    events = new EventHistory(store, histories, userCode);
    evaluators = EventEvaluator.byTable(definitions, store.settings(), userCode);
  }

  /**
   * Finds out, before the erasure is recorded, which users' stored events the job has all counted.
   */
  void prepare(Collection<String> candidates) {
    Map<String, List<PastEvent>> stored = new HashMap<>();
    candidates.forEach(user -> stored.put(user, eventsOf(user, Long.MAX_VALUE)));
    if (stored.values().stream().flatMap(List::stream).anyMatch(this::entersAView)) {
      // The first checkpoint may have begun earlier, and its offsets are recorded only after it.
      job.awaitCheckpoint();
      job.awaitCheckpoint();
    }
    Map<String, HistoryExtent> counted = countedByTable();
    Predicate<PastEvent> isCounted =
        event ->
            counted
                .getOrDefault(event.table(), HistoryExtent.NONE)
                .contains(event.stream(), event.position());
    stored.forEach(
        (user, its) -> {
          if (its.stream().allMatch(isCounted)) {
            users.add(user);
          }
        });
  }

  /**
   * Retracts the events from before each user's erasure, once the job has stored them all. Returns
   * the fingerprints of the measures that they no longer affect.
   */
  Map<Target, Set<String>> run(Map<String, Long> instants, Predicate<String> allowed) {
    users.removeIf(allowed.negate());
    if (users.isEmpty() || !attempt.equals(job.attempt())) {
      return Map.of();
    }
    Map<Target, Integer> submitted = new HashMap<>();
    for (String user : users) {
      long instant = Objects.requireNonNull(instants.get(user));
      List<PastEvent> erased = eventsOf(user, instant);
      views.forEach(
          view ->
              submitted.put(
                  new Target(user, definitions.pipeline(), view.name()),
                  submit(user, instant, view, erased)));
    }
    submitted.values().removeIf(requests -> requests == 0);
    return await(submitted);
  }

  private Map<String, HistoryExtent> countedByTable() {
    List<Heartbeat> heartbeats = store.catalog().heartbeats(definitions.pipeline());
    Map<String, HistoryExtent> counted = new HashMap<>();
    for (TableHistory source : histories) {
      Map<Integer, Long> offsets = new HashMap<>(source.history().reader().start());
      heartbeats.stream()
          .filter(beat -> beat.table() == definitions.idOf(source.table()))
          .forEach(beat -> offsets.put(beat.partition(), beat.offset()));
      counted.put(source.table().name(), HistoryExtent.below(source.history(), offsets));
    }
    return counted;
  }

  private List<PastEvent> eventsOf(String user, long instant) {
    try (Stream<PastEvent> all = events.ofUser(user)) {
      return all.filter(
              event ->
                  Math.min(event.stored().event().time(), event.stored().event().arrival())
                      < instant)
          .toList();
    }
  }

  private boolean entersAView(PastEvent event) {
    return views.stream().anyMatch(view -> !inputs(event, view).isEmpty());
  }

  private List<AggregateInput> inputs(PastEvent event, View view) {
    EventRow row = event.row();
    return row == null
        ? List.of()
        : evaluators.apply(event.table()).project(row).inputsOf(definitions.views().indexOf(view));
  }

  /** Returns the number of requests. */
  private int submit(String user, long instant, View view, List<PastEvent> erased) {
    List<RetractionRequests.Input> inputs =
        erased.stream()
            .flatMap(event -> inputs(event, view).stream())
            .map(RetractionRequests.Input::of)
            .toList();
    if (inputs.stream()
            .mapToLong(input -> JSON_BYTES_PER_INPUT + input.key().length() + input.event().length)
            .sum()
        > MAX_BYTES) {
      return 0;
    }
    Map<Integer, List<RetractionRequests.Input>> byKeyGroup =
        inputs.stream().collect(Collectors.groupingBy(input -> job.keyGroup(input.key())));
    byKeyGroup.forEach(
        (keyGroup, its) ->
            requests(view.name())
                .submit(
                    user,
                    instant,
                    keyGroup,
                    new RetractionRequests.Request(job.id(), view.fingerprints(), its, null)));
    return byKeyGroup.size();
  }

  private Map<Target, Set<String>> await(Map<Target, Integer> submitted) {
    Map<Target, Set<String>> retracted = new HashMap<>();
    for (int i = 0; i < MAX_CHECKPOINTS && retracted.size() < submitted.size(); i++) {
      job.awaitCheckpoint();
      submitted.forEach(
          (target, count) -> {
            List<List<String>> answers = requests(target.view()).answers(target.user());
            if (answers.size() == count) {
              Set<String> measures = new HashSet<>(definitions.view(target.view()).fingerprints());
              answers.forEach(remaining -> remaining.forEach(measures::remove));
              retracted.put(target, measures);
            }
          });
    }
    return retracted;
  }

  private RetractionRequests requests(String view) {
    return new RetractionRequests(store.meta(), definitions.pipeline(), view);
  }
}
