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
import dev.footfall.schema.NamedExpression;
import dev.footfall.schema.Profile;
import dev.footfall.schema.ViewKey;
import dev.footfall.store.Store;
import dev.footfall.store.event.StoredEvent;
import dev.footfall.store.meta.History;
import dev.footfall.store.meta.StoredPipeline;
import dev.footfall.window.AggregateInput;
import dev.footfall.window.Projection;
import dev.footfall.window.ViewWindows;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Recomputes one feature of one row from the user's stored events, to show which events produced
 * the stored value. It implements {@code footfall explain}.
 */
public final class Explainer {
  /** Counts the events that contribute to one measure, and keeps the newest of them. */
  private static final class Tracker {
    final int measure;
    final List<StoredEvent> newest = new ArrayList<>();
    long events;

    Tracker(int measure) {
      this.measure = measure;
    }
  }

  private final Store store;
  private final History history;
  private final Definitions definitions;
  private final View view;
  private final int feature;

  private final ClassLoader userCode = Thread.currentThread().getContextClassLoader();

  private Explainer(Store store, History history, Definitions definitions, View view, int feature) {
    this.store = store;
    this.history = history;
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
              store.catalog().historyOf(pipeline),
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
   * Explains the feature's value in one row.
   *
   * @param others the values of the view's key columns other than the user, in key order
   * @param listed the maximum number of events to list for each measure
   */
  public Explanation explain(String typedUser, List<String> others, int listed) {
    int userIndex = userIndex();
    List<String> key = key(typedUser, userIndex, others);
    String user = key.get(userIndex);
    String stateKey = ViewKey.of(key.toArray());
    Optional<Profile> row = store.profiles(view.schema()).get(List.of(key)).get(0);
    long asOf = row.map(Profile::asOf).orElseGet(System::currentTimeMillis);
    Feature chosen = view.features().get(feature);
    List<Tracker> trackers = chosen.measures().stream().map(Tracker::new).toList();

    ViewWindows windows = ViewWindows.inMemory(view, userCode);
    windows.advance(asOf);
    Object stored = row.orElseGet(() -> windows.read(stateKey)).values()[feature];
    EventEvaluator evaluator = new EventEvaluator(definitions, store.settings(), userCode);
    Projection projection = new Projection(view, userCode);
    try (Stream<PastEvent> events =
        new EventHistory(store, history, definitions.events(), userCode)
            .ofUser(user, earliest(chosen, asOf), asOf)) {
      events.forEach(
          event -> {
            AggregateInput input = inputOf(evaluator, event.row());
            if (input != null && input.key().equals(stateKey)) {
              windows.add(input, Long.MAX_VALUE);
              for (Tracker tracker : trackers) {
                if (projection.counts(input, tracker.measure, asOf) && tracker.events++ < listed) {
                  tracker.newest.add(event.stored());
                }
              }
            }
          });
    }
    Object recomputed = windows.read(stateKey).values()[feature];
    List<Explanation.Part> parts = trackers.stream().map(this::part).toList();
    return new Explanation(
        chosen, definitions.events().zone(), asOf, row.isPresent(), stored, recomputed, parts);
  }

  private Explanation.Part part(Tracker tracker) {
    return new Explanation.Part(
        view.measures().get(tracker.measure), tracker.events, tracker.newest);
  }

  private @Nullable AggregateInput inputOf(EventEvaluator evaluator, @Nullable EventRow row) {
    return row != null && evaluator.project(row) instanceof EventEvaluator.Accepted accepted
        ? accepted.viewInputs()[definitions.views().indexOf(view)]
        : null;
  }

  private long earliest(Feature chosen, long asOf) {
    long earliest = asOf;
    for (int index : chosen.measures()) {
      Measure measure = view.measures().get(index);
      earliest = Math.min(earliest, measure.window().start(asOf));
    }
    return chosen.measures().isEmpty() ? asOf : Math.max(0, earliest);
  }

  private List<String> key(String user, int userIndex, List<String> others) {
    if (others.size() != view.keys().size() - 1) {
      throw new FootfallException(
          grouping() + " Give one --key for each column other than the user.");
    }
    List<String> typed = new ArrayList<>(others);
    typed.add(userIndex, user);
    return TypedKeys.normalize(view.schema(), typed, definitions.events().zone());
  }

  private int userIndex() {
    int index = view.userColumn(definitions.events());
    if (index >= 0) {
      return index;
    }
    throw new FootfallException(
        grouping()
            + " Events are stored by user, so only a view with user_id in its key can be explained.");
  }

  private String grouping() {
    return view.keys().stream()
        .map(NamedExpression::name)
        .collect(joining(", ", view.name() + " is grouped by ", "."));
  }
}
