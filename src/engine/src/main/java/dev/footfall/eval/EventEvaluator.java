package dev.footfall.eval;

import dev.footfall.config.Settings;
import dev.footfall.event.BadRecord;
import dev.footfall.event.Decoded;
import dev.footfall.event.Event;
import dev.footfall.event.EventRow;
import dev.footfall.event.Limits;
import dev.footfall.event.RawRecord;
import dev.footfall.event.Reason;
import dev.footfall.event.Rejection;
import dev.footfall.event.Version;
import dev.footfall.feature.Branch;
import dev.footfall.feature.Definitions;
import dev.footfall.feature.View;
import dev.footfall.format.EventDecoder;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.ViewKey;
import dev.footfall.window.AggregateInput;
import dev.footfall.window.Projection;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Decodes a record of one event table, and projects it for every branch that reads the table. A
 * failure in one view or feature does not affect the others. An instance is for one thread. This is
 * the per-event path.
 */
public final class EventEvaluator {
  /** The outcome of evaluating a record. */
  public sealed interface Outcome {
    /** Returns the record's events, of which a rejected record has none. */
    default List<Accepted> events() {
      return this instanceof Accepted event ? List.of(event) : List.of();
    }
  }

  /** An accepted record that holds an array of events. */
  public record Several(List<Accepted> events) implements Outcome {}

  /**
   * An accepted event.
   *
   * @param leftOut the first failure that kept the event out of a view or a feature, or null
   */
  public record Accepted(EventRow row, List<ViewInput> inputs, @Nullable Rejection leftOut)
      implements Outcome {
    /** Returns the inputs of the view at this index in the definitions. */
    public List<AggregateInput> inputsOf(int view) {
      return inputs.stream().filter(input -> input.view() == view).map(ViewInput::input).toList();
    }
  }

  /** A rejected record, which enters no view. */
  public record Rejected(Rejection rejection) implements Outcome {}

  private record OpenBranch(
      int viewIndex,
      int index,
      View view,
      Projection projection,
      @Nullable UnnestedRows unnested) {}

  private final EventDecoder decoder;
  private final int timeColumn;
  private final boolean hasJoins;
  private final List<OpenBranch> branches = new ArrayList<>();
  private @Nullable Rejection leftOut;

  public EventEvaluator(
      Definitions definitions, EventTable table, Settings settings, ClassLoader userCode) {
    decoder = new EventDecoder(table, settings, userCode);
    hasJoins = !table.joins().isEmpty();
    timeColumn = table.timeColumn();
    for (int v = 0; v < definitions.views().size(); v++) {
      View view = definitions.views().get(v);
      for (int b = 0; b < view.branches().size(); b++) {
        Branch branch = view.branches().get(b);
        if (branch.table().equals(table.name())) {
          branches.add(
              new OpenBranch(
                  v,
                  b,
                  view,
                  new Projection(view, branch, userCode),
                  branch.unnests().isEmpty() ? null : new UnnestedRows(branch, userCode)));
        }
      }
    }
  }

  /**
   * Returns a function from a table's name to its evaluator, which is opened when it is first
   * needed.
   */
  public static Function<String, EventEvaluator> byTable(
      Definitions definitions, Settings settings, ClassLoader userCode) {
    Map<String, EventEvaluator> opened = new HashMap<>();
    Function<String, EventEvaluator> open =
        name -> new EventEvaluator(definitions, definitions.table(name), settings, userCode);
    return name -> opened.computeIfAbsent(name, open);
  }

  /**
   * An event of a table that has joins gets no inputs here. Join it, and then {@link #project} it.
   */
  public Outcome evaluate(RawRecord record, long arrival) {
    return evaluate(record, arrival, false);
  }

  /** See {@link EventDecoder#decode(RawRecord, long, boolean)}. */
  public Outcome evaluate(RawRecord record, long arrival, boolean afterHole) {
    Decoded decoded = decoder.decode(record, arrival, afterHole);
    if (decoded instanceof EventRow row) {
      return accept(row);
    }
    return decoded instanceof Rejection rejection
        ? new Rejected(rejection)
        : new Several(decoded.rows().stream().map(this::accept).toList());
  }

  private Accepted accept(EventRow row) {
    return hasJoins ? new Accepted(row, List.of(), null) : project(row);
  }

  public EventDecoder decoder() {
    return decoder;
  }

  /**
   * Projects a row of the same table, such as a stored event's. The cells of its joins must be set.
   * A deletion has no inputs.
   */
  public Accepted project(EventRow row) {
    List<ViewInput> inputs = new ArrayList<>(branches.size());
    leftOut = null;
    Version version = row.version();
    if (version != null && version.deleted()) {
      return new Accepted(row, inputs, null);
    }
    long time = version == null ? row.time() : ownTime(row);
    for (int i = 0; i < branches.size(); i++) {
      OpenBranch branch = branches.get(i);
      UnnestedRows unnested = branch.unnested();
      if (unnested == null) {
        project(branch, row.cells(), time, inputs);
        continue;
      }
      try {
        unnested.of(row.cells()).forEach(cells -> project(branch, cells, time, inputs));
      } catch (BadRecord failure) {
        leaveOut(branch, failure.rejection().reason(), failure.rejection().detail());
      }
    }
    return new Accepted(row, inputs, leftOut);
  }

  /**
   * A keyed table's row has its version time if it declares no time of its own, and is oldest if
   * that is NULL.
   */
  private long ownTime(EventRow row) {
    return timeColumn < 0
        ? row.time()
        : row.cells()[timeColumn] instanceof Instant own ? own.toEpochMilli() : 0;
  }

  private void project(
      OpenBranch branch, @Nullable Object[] cells, long time, List<ViewInput> inputs) {
    AggregateInput input = branch.projection().project(cells, time);
    if (input != null && !fits(input.key(), branch.view())) {
      leaveOut(
          branch,
          Reason.TOO_LARGE,
          "GROUP BY: a key is longer than " + Limits.KEY_BYTES + " bytes");
    } else if (input != null) {
      inputs.add(new ViewInput(branch.viewIndex(), branch.index(), input));
    }
    String failure = branch.projection().failure();
    if (failure != null) {
      leaveOut(branch, Reason.EXPRESSION, failure);
    }
  }

  private static boolean fits(String key, View view) {
    return Limits.fitsKey(key)
        || ViewKey.split(key, view.keys().size()).stream().allMatch(Limits::fitsKey);
  }

  private void leaveOut(OpenBranch branch, Reason reason, String detail) {
    if (leftOut == null) {
      leftOut = new Rejection(reason, "view " + branch.view().name() + ", " + detail);
    }
  }

  /**
   * Returns what a settled version gives the views, which is nothing if a computed column throws.
   */
  public List<ViewInput> inputsOf(Event version) {
    return decoder.decode(version) instanceof EventRow row ? project(row).inputs() : List.of();
  }
}
