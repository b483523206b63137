package dev.footfall.skew;

import dev.footfall.config.Settings;
import dev.footfall.eval.EventEvaluator;
import dev.footfall.event.EventRow;
import dev.footfall.feature.Definitions;
import dev.footfall.feature.View;
import dev.footfall.history.PastEvent;
import dev.footfall.window.AggregateInput;
import dev.footfall.window.RowChange;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** Turns stored events and versions into the changes of one view's keys. */
final class Changes {
  /** Leaves room in an order for an event's place in its record, and for each of its inputs. */
  private static final int ORDERS_PER_OFFSET = 1 << 20;

  /** Events go from a partition to their user's task, and from there to the view's. */
  private record UserLane(int stream, int partition, String user) {}

  private final Definitions definitions;
  private final int view;
  private final Function<String, EventEvaluator> evaluators;

  /** The versions of one key so far, newest first. */
  private final List<PastEvent> versions = new ArrayList<>();

  Changes(Definitions definitions, View view, Settings settings, ClassLoader code) {
    this.definitions = definitions;
    this.view = definitions.views().indexOf(view);
    evaluators = EventEvaluator.byTable(definitions, settings, code);
  }

  /** Passes each change to the action with its key, and closes the stream. */
  void forEach(Stream<PastEvent> history, BiConsumer<String, Change> action) {
    try (history) {
      history.forEach(
          event -> {
            if (event.stored().event().version() == null) {
              ofEvent(event, action);
              return;
            }
            if (event.until() == Long.MAX_VALUE) {
              ofVersions(action);
            }
            versions.add(event);
          });
    }
    ofVersions(action);
  }

  private void ofEvent(PastEvent event, BiConsumer<String, Change> action) {
    List<AggregateInput> inputs = inputs(event);
    if (inputs.isEmpty()) {
      return;
    }
    Arrival arrival = Arrival.of(event);
    // A join sends events through other tasks, and an early event waits for its time.
    boolean ordered =
        definitions.table(event.table()).joins().isEmpty()
            && !event.stream().backfilled()
            && event.time() <= arrival.earliest();
    Object lane =
        ordered
            ? new UserLane(event.stream().id(), arrival.partition(), event.stored().event().user())
            : new Object();
    long order = event.position().offset() * ORDERS_PER_OFFSET + event.position().index() * 1_024L;
    for (AggregateInput input : inputs) {
      action.accept(input.key(), new Change(event.time(), input, null, arrival, lane, order++));
    }
  }

  /** Each version takes out the row of the one before it, and puts in its own. */
  private void ofVersions(BiConsumer<String, Change> action) {
    Object lane = new Object();
    Arrival later = null;
    List<AggregateInput> entering = versions.isEmpty() ? List.of() : inputs(versions.get(0));
    for (int i = 0; i < versions.size(); i++) {
      long time = versions.get(i).time();
      Arrival own = Arrival.of(versions.get(i));
      later = later == null ? own : own.orThatOf(later);
      List<AggregateInput> leaving =
          i + 1 < versions.size() ? inputs(versions.get(i + 1)) : List.of();
      Map<String, List<RowChange.Part>> parts = new LinkedHashMap<>();
      addParts(leaving, false, time, parts);
      addParts(entering, true, time, parts);
      for (Map.Entry<String, List<RowChange.Part>> ofKey : parts.entrySet()) {
        RowChange rows = new RowChange(ofKey.getKey(), time, ofKey.getValue());
        action.accept(ofKey.getKey(), new Change(time, null, rows, later, lane, -i));
      }
      entering = leaving;
    }
    versions.clear();
  }

  private static void addParts(
      List<AggregateInput> rows, boolean enters, long time, Map<String, List<RowChange.Part>> all) {
    for (AggregateInput row : rows) {
      all.computeIfAbsent(row.key(), unused -> new ArrayList<>())
          .add(new RowChange.Part(row, enters, null, time));
    }
  }

  private List<AggregateInput> inputs(PastEvent event) {
    EventRow row = event.row();
    return row == null || event.stored().isDeletion()
        ? List.of()
        : evaluators.apply(event.table()).project(row).inputsOf(view);
  }
}
