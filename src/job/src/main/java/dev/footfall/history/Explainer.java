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
import dev.footfall.schema.Profile;
import dev.footfall.schema.ViewKey;
import dev.footfall.store.Store;
import dev.footfall.store.hbase.KeyRange;
import dev.footfall.store.meta.StoredPipeline;
import dev.footfall.store.profile.ProfileLookup;
import dev.footfall.store.profile.ProfileLookup.Found;
import dev.footfall.window.AggregateInput;
import dev.footfall.window.InnerRows;
import dev.footfall.window.Projection;
import dev.footfall.window.RowChange;
import dev.footfall.window.ViewWindows;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Recomputes one feature of one row from the stored events, to show which events produced the
 * stored value. It implements {@code footfall explain}.
 */
public final class Explainer {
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
    String stateKey = ViewKey.of(key.toArray());
    String user = userIndex >= 0 ? key.get(userIndex) : null;
    boolean reads = user != null || mayScan;
    long written = row.hasRow() ? row.profile().asOf() : System.currentTimeMillis();
    long asOf = reads ? Math.max(written, lastAppliedChange(user, stateKey) + 1) : written;
    Explanation.Stored stored =
        new Explanation.Stored(
            row.hasRow(),
            row.hasRow() ? row.profile().values()[feature] : overNoEvents(key, asOf),
            store.snapshot(view.schema()).incomplete(view.schema(), row).get(chosen.qualifier()));
    Explanation.Recomputed recomputed = null;
    if (reads) {
      try (Stream<PastEvent> events = events(user, earliest(chosen, asOf), asOf)) {
        recomputed = recompute(events, stateKey, asOf, listed);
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

  /**
   * Returns the events from {@code from} up to {@code to}, and the rows as they are at {@code to}.
   */
  private Stream<PastEvent> events(@Nullable String user, long from, long to) {
    EventHistory events = new EventHistory(store, histories, userCode);
    return (user != null ? events.ofUser(user, from, to) : events.scan(KeyRange.ALL))
        .filter(
            event ->
                event.time() < to
                    && (isVersion(event) ? to <= event.until() : from <= event.time()));
  }

  /**
   * Returns the version time of the key's last change that the streaming job has applied. A change
   * that alters no value leaves the row's as-of time behind, where the stored versions may not
   * match it: some may have been removed since, or have come too late to count.
   */
  private long lastAppliedChange(@Nullable String user, String stateKey) {
    List<TableHistory> keyed = histories.stream().filter(source -> source.table().keyed()).toList();
    if (keyed.isEmpty() || store.catalog().job(definitions.pipeline()).isEmpty()) {
      return Long.MIN_VALUE;
    }
    long applied = store.catalog().currentAt(definitions.pipeline());
    Function<String, EventEvaluator> evaluators =
        EventEvaluator.byTable(definitions, store.settings(), userCode);
    EventHistory history = new EventHistory(store, keyed, userCode);
    try (Stream<PastEvent> versions =
        user != null ? history.ofUser(user) : history.scan(KeyRange.ALL)) {
      return versions
          .filter(
              version ->
                  !inputsOf(evaluators.apply(version.table()), version.row(), stateKey).isEmpty())
          .flatMapToLong(version -> LongStream.of(version.time(), version.until()))
          .filter(time -> time < applied)
          .max()
          .orElse(Long.MIN_VALUE);
    }
  }

  private static boolean isVersion(PastEvent event) {
    return event.stored().event().version() != null;
  }

  private Explanation.Recomputed recompute(
      Stream<PastEvent> events, String stateKey, long asOf, int listed) {
    ViewWindows windows = emptyWindows(asOf);
    Function<String, EventEvaluator> evaluators =
        EventEvaluator.byTable(definitions, store.settings(), userCode);
    Projection projection = new Projection(view, view.branches().get(0), userCode);
    List<ListedEvents> trackers =
        view.features().get(feature).measures().stream()
            .map(measure -> new ListedEvents(measure, listed))
            .toList();
    events.forEach(
        event -> {
          List<AggregateInput> inputs =
              inputsOf(evaluators.apply(event.table()), event.row(), stateKey);
          for (AggregateInput input : inputs) {
            if (isVersion(event)) {
              windows.change(
                  RowChange.of(input, true, event.time()), Long.MAX_VALUE, Profile.NO_EVENT);
            } else {
              windows.add(input, Long.MAX_VALUE);
            }
          }
          for (ListedEvents tracker : trackers) {
            inputs.stream()
                .filter(input -> projection.counts(input, tracker.measure, asOf))
                .findFirst()
                .ifPresent(input -> tracker.add(event, input.time()));
          }
        });
    Object value = windows.read(stateKey).values()[feature];
    return new Explanation.Recomputed(
        value,
        trackers.stream().map(tracker -> tracker.counted(definitions, view)).toList(),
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
