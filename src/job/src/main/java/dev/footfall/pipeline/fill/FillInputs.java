package dev.footfall.pipeline.fill;

import dev.footfall.config.Settings;
import dev.footfall.eval.EventEvaluator;
import dev.footfall.event.EventRow;
import dev.footfall.event.Position;
import dev.footfall.event.Rejection;
import dev.footfall.feature.Definitions;
import dev.footfall.feature.Measure;
import dev.footfall.feature.View;
import dev.footfall.history.MissingHistory;
import dev.footfall.history.PastEvent;
import dev.footfall.pipeline.runtime.JobMetadata;
import dev.footfall.pipeline.runtime.UserInput;
import dev.footfall.pipeline.runtime.WindowInput;
import dev.footfall.store.meta.Completeness;
import dev.footfall.store.meta.History;
import dev.footfall.time.TimeWindow;
import dev.footfall.window.AggregateInput;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Turns one part's stored events into inputs for the measures that it fills, and records for
 * readers how much of each window those events cover.
 */
final class FillInputs {
  /** A stored event for which an expression of a view failed. */
  record LeftOut(Position position, Rejection cause) {}

  private final FillSplit.Events part;
  private final Definitions definitions;
  private final History history;
  private final JobMetadata metadata;
  private final EventEvaluator admission;
  private final List<BitSet> places;
  private final MissingHistory missing;
  private final Duration ttl;
  private final Map<List<String>, List<Long>> recorded = new HashMap<>();
  private final long limit;
  private final List<LeftOut> leftOut = new ArrayList<>();
  private long oldest = Long.MAX_VALUE;
  private long newest = Long.MIN_VALUE;

  FillInputs(
      FillSplit.Events part,
      Definitions definitions,
      History history,
      JobMetadata metadata,
      Settings settings,
      long limit,
      ClassLoader userCode) {
    this.part = part;
    this.definitions = definitions;
    this.history = history;
    this.metadata = metadata;
    this.limit = limit;
    admission = new EventEvaluator(definitions, settings, userCode);
    places = definitions.views().stream().map(part::places).toList();
    missing = new MissingHistory(definitions.events());
    ttl = metadata.storedData().eventLifetime();
  }

  List<UserInput> inputs(List<PastEvent> page) {
    List<UserInput> inputs = new ArrayList<>();
    for (PastEvent event : page) {
      oldest = Math.min(oldest, event.time());
      if (event.time() < limit && !part.held().contains(event.stream(), event.position())) {
        missing.note(event);
        EventRow row = event.row();
        if (row != null && admission.project(row) instanceof EventEvaluator.Accepted passed) {
          addInputs(passed, inputs);
          Rejection cause = passed.leftOut();
          if (cause != null) {
            leftOut.add(new LeftOut(event.position(), cause));
          }
        }
      }
    }
    // Events go on expiring while the table is read. Whole minutes spare the meta table a write for
    // each page.
    long expired =
        Completeness.ofExpiry(history, part.extent(), part.held(), part.heldAt(), ttl).expired();
    Completeness stored =
        new Completeness(
            Long.MIN_VALUE,
            Long.MIN_VALUE,
            expired == Long.MIN_VALUE ? expired : (expired / 60_000 + 1) * 60_000);
    for (int i = 0; i < places.size(); i++) {
      View view = definitions.views().get(i);
      places.get(i).stream().forEach(place -> record(view, view.measures().get(place), stored));
    }
    return inputs;
  }

  /** Those since the last call. */
  List<LeftOut> takeLeftOut() {
    List<LeftOut> taken = List.copyOf(leftOut);
    leftOut.clear();
    return taken;
  }

  /** The time of the newest event that has gone into a view. */
  long newest() {
    return newest;
  }

  private void addInputs(EventEvaluator.Accepted passed, List<UserInput> inputs) {
    newest = Math.max(newest, passed.row().time());
    for (int view = 0; view < places.size(); view++) {
      AggregateInput contribution = passed.contributions()[view];
      if (contribution != null && !places.get(view).isEmpty()) {
        inputs.add(
            new UserInput.ForView(
                passed.row().user(), view, new WindowInput.Past(contribution, places.get(view))));
      }
    }
  }

  private void record(View view, Measure measure, Completeness stored) {
    TimeWindow window = measure.window();
    long intact = Math.max(stored.completeFrom(window), missing.completeFrom(view, measure));
    // A lifetime begins with the first event, whenever that was.
    long spanned =
        oldest == Long.MAX_VALUE || window.lower().isEmpty()
            ? Long.MAX_VALUE
            : window.leaves(oldest - 1);
    List<Long> found = List.of(spanned, intact);
    if (!found.equals(recorded.put(List.of(view.name(), measure.fingerprint()), found))) {
      metadata.recordCoverage(
          view.name(), measure.fingerprint(), part.fill(), spanned, intact, !part.adds());
    }
  }
}
