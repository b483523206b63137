package dev.footfall.history;

import static java.util.stream.Collectors.joining;

import dev.footfall.FootfallException;
import dev.footfall.eval.EventEvaluator;
import dev.footfall.event.EventRow;
import dev.footfall.event.text.TypedKeys;
import dev.footfall.feature.Definitions;
import dev.footfall.feature.Feature;
import dev.footfall.feature.Measure;
import dev.footfall.feature.View;
import dev.footfall.schema.Column;
import dev.footfall.schema.ViewKey;
import dev.footfall.store.Store;
import dev.footfall.store.hbase.KeyRange;
import dev.footfall.store.meta.StoredPipeline;
import dev.footfall.store.profile.ProfileLookup;
import dev.footfall.store.profile.ProfileLookup.Found;
import dev.footfall.window.AggregateInput;
import dev.footfall.window.InnerRows;
import dev.footfall.window.Projection;
import dev.footfall.window.ViewWindows;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Recomputes one feature of one row from the stored events, to show which events produced the
 * stored value. It implements {@code footfall explain}.
 */
public final class Explainer {
  /** Counts the events that contribute to one measure, and keeps the newest of them. */
  private static final class Tracker {
    private static final Comparator<PastEvent> NEWEST_FIRST =
        Comparator.comparingLong(PastEvent::time).reversed();

    final int measure;
    private final int listed;
    private final List<PastEvent> newest = new ArrayList<>();
    private long events;

    Tracker(int measure, int listed) {
      this.measure = measure;
      this.listed = listed;
    }

    void add(PastEvent event) {
      events++;
      newest.add(event);
      if (newest.size() > 2L * listed) {
        trim();
      }
    }

    Explanation.Counted counted() {
      trim();
      return new Explanation.Counted(
          events, newest.stream().map(event -> event.stored().inTable(event.table())).toList());
    }

    private void trim() {
      newest.sort(NEWEST_FIRST);
      newest.subList(Math.min(listed, newest.size()), newest.size()).clear();
    }
  }

  private final Store store;
  private final List<TableHistory> histories;
  private final Definitions definitions;
  private final View view;
  private final int feature;

  private final ClassLoader userCode = Thread.currentThread().getContextClassLoader();

  private Explainer(
      Store store, List<TableHistory> histories, Definitions definitions, View view, int feature) {
    this.store = store;
    this.histories = histories;
    this.definitions = definitions;
    this.view = view;
    this.feature = feature;
  }

  /**
   * Finds the feature among the stored pipelines. The name may omit the qualifier's prefix, such as
   * {@code stat:}.
   */
  public static Explainer of(
      Store store, String viewName, String name, Function<StoredPipeline, Definitions> compiler) {
    List<String> known = new ArrayList<>();
    StringBuilder compileErrors = new StringBuilder();
    for (StoredPipeline pipeline : store.catalog().pipelines()) {
      Definitions definitions;
      try {
        definitions = compiler.apply(pipeline);
      } catch (FootfallException failure) {
        // Report this failure only if no other pipeline has the feature.
        compileErrors.append('\n').append(failure.getMessage());
        continue;
      }
      for (View view :
          definitions.views().stream().filter(v -> v.name().equals(viewName)).toList()) {
        List<String> qualifiers = view.features().stream().map(Feature::qualifier).toList();
        Optional<String> found =
            Stream.of("", "stat:", "model:", "base:")
                .map(prefix -> prefix + name)
                .filter(qualifiers::contains)
                .findFirst();
        if (found.isPresent()) {
          return new Explainer(
              store,
              TableHistory.of(store.catalog(), pipeline, definitions.tablesOf(view)),
              definitions,
              view,
              qualifiers.indexOf(found.get()));
        }
        known.addAll(qualifiers);
      }
    }
    String scope = compileErrors.isEmpty() ? "" : " in the pipelines that compile here";
    String others = known.isEmpty() ? "" : " It has: " + String.join(", ", known);
    throw new FootfallException(
        "%s has no feature '%s'%s.%s%s".formatted(viewName, name, scope, others, compileErrors));
  }

  /**
   * Explains the feature's value in one row. Events are stored by user, so if the view's key has no
   * user, only a scan of all events can find those of the row.
   *
   * @param first the user, or the first key column if the view's key has no user
   * @param others the values of the other key columns, in key order
   * @param listed the maximum number of events to list for each measure
   * @param mayScan whether to make that scan. If not, such a row is explained without its events.
   */
  public Explanation explain(String first, List<String> others, int listed, boolean mayScan) {
    int userIndex = definitions.userColumn(view);
    List<String> key = key(first, userIndex, others);
    Feature chosen = view.features().get(feature);
    Found row = row(key);
    row.requireReadable(chosen.qualifier());
    long asOf = row.hasRow() ? row.profile().asOf() : System.currentTimeMillis();
    Explanation.Stored stored =
        new Explanation.Stored(
            row.hasRow(),
            row.hasRow() ? row.profile().values()[feature] : overNoEvents(key, asOf),
            store.snapshot(view.schema()).incomplete(view.schema(), row).get(chosen.qualifier()));
    Explanation.Recomputed recomputed = null;
    if (userIndex >= 0 || mayScan) {
      String user = userIndex >= 0 ? key.get(userIndex) : null;
      try (Stream<PastEvent> events = events(user, earliest(chosen, asOf), asOf)) {
        recomputed = recompute(events, ViewKey.of(key.toArray()), asOf, listed);
      }
    }
    return new Explanation(view, chosen, key, definitions.zone(), asOf, stored, recomputed);
  }

  private Found row(List<String> key) {
    ProfileLookup profiles = store.profiles(view.schema());
    try (Stream<Found> rows = profiles.find(key)) {
      return rows.findFirst().orElseGet(() -> profiles.absent(key));
    }
  }

  private @Nullable Object overNoEvents(List<String> key, long asOf) {
    return emptyWindows(asOf).read(ViewKey.of(key.toArray())).values()[feature];
  }

  private ViewWindows emptyWindows(long asOf) {
    ViewWindows windows = ViewWindows.inMemory(view, userCode);
    windows.advance(asOf);
    return windows;
  }

  private Stream<PastEvent> events(@Nullable String user, long from, long to) {
    EventHistory events = new EventHistory(store, histories, userCode);
    return user != null
        ? events.ofUser(user, from, to)
        : events.scan(KeyRange.ALL).filter(event -> from <= event.time() && event.time() < to);
  }

  private Explanation.Recomputed recompute(
      Stream<PastEvent> events, String stateKey, long asOf, int listed) {
    ViewWindows windows = emptyWindows(asOf);
    Function<String, EventEvaluator> evaluators =
        EventEvaluator.byTable(definitions, store.settings(), userCode);
    Projection projection = new Projection(view, view.branches().get(0), userCode);
    List<Tracker> trackers =
        view.features().get(feature).measures().stream()
            .map(measure -> new Tracker(measure, listed))
            .toList();
    events.forEach(
        event -> {
          List<AggregateInput> inputs =
              inputsOf(evaluators.apply(event.table()), event.row(), stateKey);
          inputs.forEach(input -> windows.add(input, Long.MAX_VALUE));
          trackers.stream()
              .filter(
                  tracker ->
                      inputs.stream()
                          .anyMatch(input -> projection.counts(input, tracker.measure, asOf)))
              .forEach(tracker -> tracker.add(event));
        });
    Object value = windows.read(stateKey).values()[feature];
    return new Explanation.Recomputed(
        value,
        trackers.stream().map(Tracker::counted).toList(),
        InnerRows.of(view, view.features().get(feature), windows, stateKey, listed, userCode));
  }

  private List<AggregateInput> inputsOf(
      EventEvaluator evaluator, @Nullable EventRow row, String key) {
    return row == null
        ? List.of()
        : evaluator.project(row).inputsOf(definitions.views().indexOf(view)).stream()
            .filter(input -> input.key().equals(key))
            .toList();
  }

  private long earliest(Feature chosen, long asOf) {
    long earliest = asOf;
    for (int index : chosen.measures()) {
      Measure measure = view.measures().get(index);
      earliest = Math.min(earliest, measure.window().start(asOf));
    }
    return chosen.measures().isEmpty() ? asOf : Math.max(0, earliest);
  }

  private List<String> key(String first, int userIndex, List<String> others) {
    if (others.size() != view.keys().size() - 1) {
      throw new FootfallException(
          "%s is grouped by %s. Give one --key for each column other than the %s."
              .formatted(
                  view.name(),
                  view.keys().stream().map(Column::name).collect(joining(", ")),
                  userIndex < 0 ? "first" : "user"));
    }
    List<String> typed = new ArrayList<>(others);
    typed.add(Math.max(0, userIndex), first);
    return TypedKeys.normalize(view.schema(), typed, definitions.zone());
  }
}
