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
 * Converts one split's stored events into inputs for the measures that the split fills. It also
 * records for readers how much of each measure's window those events cover.
 */
final class FillInputs {
  /** A stored event for which an expression of a view failed. */
  record LeftOut(Position position, Rejection cause) {}

  private final FillSplit.Events split;
  private final Definitions definitions;
  private final History history;
  private final JobMetadata metadata;
  private final EventEvaluator evaluator;
  private final List<BitSet> measuresByView;
  private final MissingHistory missing;
  private final Duration ttl;
  private final Map<List<String>, List<Long>> recorded = new HashMap<>();
  private final long limit;
  private final List<LeftOut> leftOut = new ArrayList<>();
  private long oldest = Long.MAX_VALUE;
  private long newest = Long.MIN_VALUE;

  FillInputs(
      FillSplit.Events split,
      Definitions definitions,
      History history,
      JobMetadata metadata,
      Settings settings,
      long limit,
      ClassLoader userCode) {
    this.split = split;
    this.definitions = definitions;
    this.history = history;
    this.metadata = metadata;
    this.limit = limit;
    evaluator = new EventEvaluator(definitions, settings, userCode);
    measuresByView = definitions.views().stream().map(split::measureIndexes).toList();
    missing = new MissingHistory(definitions.events());
    ttl = metadata.storedData().eventLifetime();
  }

  List<UserInput> inputs(List<PastEvent> page) {
    List<UserInput> inputs = new ArrayList<>();
    for (PastEvent event : page) {
      oldest = Math.min(oldest, event.time());
      if (event.time() < limit && !split.held().contains(event.stream(), event.position())) {
        missing.observe(event);
        EventRow row = event.row();
        if (row != null && evaluator.project(row) instanceof EventEvaluator.Accepted accepted) {
          addInputs(accepted, inputs);
          Rejection cause = accepted.leftOut();
          if (cause != null) {
            leftOut.add(new LeftOut(event.position(), cause));
          }
        }
      }
    }
    // Events keep expiring while the table is read. Rounding up to a whole minute avoids a write to
    // the meta table for each page.
    long expired =
        Completeness.ofExpiry(history, split.extent(), split.held(), split.heldAt(), ttl).expired();
    Completeness stored =
        new Completeness(
            Long.MIN_VALUE,
            Long.MIN_VALUE,
            expired == Long.MIN_VALUE ? expired : (expired / 60_000 + 1) * 60_000);
    for (int i = 0; i < measuresByView.size(); i++) {
      View view = definitions.views().get(i);
      measuresByView.get(i).stream()
          .forEach(index -> recordCoverage(view, view.measures().get(index), stored));
    }
    return inputs;
  }

  /** Returns the events whose evaluation has failed since the last call. */
  List<LeftOut> takeLeftOut() {
    List<LeftOut> taken = List.copyOf(leftOut);
    leftOut.clear();
    return taken;
  }

  /** Returns the time of the newest event that has been converted. */
  long newest() {
    return newest;
  }

  private void addInputs(EventEvaluator.Accepted accepted, List<UserInput> inputs) {
    newest = Math.max(newest, accepted.row().time());
    for (int view = 0; view < measuresByView.size(); view++) {
      AggregateInput aggregateInput = accepted.viewInputs()[view];
      if (aggregateInput != null && !measuresByView.get(view).isEmpty()) {
        inputs.add(
            new UserInput.ForView(
                accepted.row().user(),
                view,
                new WindowInput.Past(aggregateInput, measuresByView.get(view))));
      }
    }
  }

  private void recordCoverage(View view, Measure measure, Completeness stored) {
    TimeWindow window = measure.window();
    long intact = Math.max(stored.completeFrom(window), missing.completeFrom(view, measure));
    // A window with no lower bound starts at the first event, whenever that was.
    long spanned =
        oldest == Long.MAX_VALUE || window.lower().isEmpty()
            ? Long.MAX_VALUE
            : window.leaves(oldest - 1);
    List<Long> found = List.of(spanned, intact);
    if (!found.equals(recorded.put(List.of(view.name(), measure.fingerprint()), found))) {
      metadata.recordCoverage(
          view.name(), measure.fingerprint(), split.fill(), spanned, intact, !split.adds());
    }
  }
}
