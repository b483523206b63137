package dev.footfall.pipeline.join;

import dev.footfall.eval.EventEvaluator;
import dev.footfall.eval.ViewInput;
import dev.footfall.event.Event;
import dev.footfall.event.EventRow;
import dev.footfall.event.JoinedRow;
import dev.footfall.event.Rejection;
import dev.footfall.event.SentValue;
import dev.footfall.pipeline.runtime.EvaluatedEvent;
import dev.footfall.pipeline.runtime.JoinInput;
import dev.footfall.pipeline.runtime.LeftOutLog;
import dev.footfall.pipeline.runtime.Lookups;
import dev.footfall.pipeline.runtime.UserInput;
import dev.footfall.pipeline.runtime.WindowInput;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.Join;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Makes one stage's join for the events of one table. After the table's last join, it evaluates the
 * views. This is the per-event path.
 *
 * @param limit events from this time on enter no view
 */
record EventJoiner(
    EventTable table,
    int stage,
    JoinedTable versions,
    Lookups lookups,
    EventEvaluator evaluator,
    long limit,
    LeftOutLog leftOut) {
  private static final SentValue[] NO_TEXTS = {};

  void join(JoinInput.Lookup event, Consumer<UserInput> out) {
    Join join = table.joins().get(stage);
    String key = event.key();
    JoinedRow row =
        key == null
            ? event.joined().getOrDefault(join.id(), JoinedRow.NONE)
            : versions.lookUp(join, key, event);
    row.fill(join, event.cells());
    Map<String, JoinedRow> joined = with(event.joined(), join.id(), row);

    if (stage + 1 < table.joins().size()) {
      JoinInput.Lookup next =
          new JoinInput.Lookup(
              null,
              event.evaluated(),
              event.cells(),
              joined,
              event.appendedAt(),
              event.origin(),
              event.past());
      out.accept(lookups.forStage(stage + 1, next, cause -> leaveOut(event, cause)));
      return;
    }

    EvaluatedEvent evaluated = event.evaluated();
    List<ViewInput> inputs = evaluated.time() < limit ? project(event) : List.of();
    JoinInput.Past past = event.past();
    if (past == null) {
      Event whole = evaluated.event();
      out.accept(evaluated.with(whole == null ? null : whole.withJoined(joined), inputs));
      return;
    }
    for (ViewInput each : inputs) {
      BitSet measures = past.measures().get(each.view()).get(each.branch());
      if (!measures.isEmpty()) {
        out.accept(
            new UserInput.ForView(
                evaluated.user(), each.view(), new WindowInput.Past(each.input(), measures)));
      }
    }
    out.accept(new UserInput.Joined(evaluated.user(), past.rowKey(), past.cellTimestamp(), joined));
  }

  private List<ViewInput> project(JoinInput.Lookup event) {
    EvaluatedEvent evaluated = event.evaluated();
    // The views read only the cells and the time.
    EventEvaluator.Accepted accepted =
        evaluator.project(
            new EventRow(
                event.cells(),
                NO_TEXTS,
                evaluated.user(),
                "",
                evaluated.time(),
                evaluated.id(),
                null));
    Rejection cause = accepted.leftOut();
    if (cause != null) {
      leaveOut(event, cause);
    }
    return accepted.inputs();
  }

  private void leaveOut(JoinInput.Lookup event, Rejection cause) {
    String origin = event.origin();
    leftOut.add(
        () -> origin != null ? origin : "the event at " + event.evaluated().position(), cause);
  }

  private static Map<String, JoinedRow> with(
      Map<String, JoinedRow> rows, String id, JoinedRow row) {
    if (rows.isEmpty()) {
      return Map.of(id, row);
    }
    Map<String, JoinedRow> all = new HashMap<>(rows);
    all.put(id, row);
    return all;
  }
}
