package dev.footfall.sql;

import dev.footfall.aggregate.AggregateCall;
import dev.footfall.aggregate.AggregateFunction;
import dev.footfall.aggregate.MultisetAggregate;
import dev.footfall.aggregate.RetractableAccumulator;
import dev.footfall.aggregate.RowRanking;
import dev.footfall.feature.Measure;
import dev.footfall.feature.RowAggregate;
import dev.footfall.feature.View;
import dev.footfall.time.Bound;
import dev.footfall.time.Step;
import dev.footfall.time.TimeWindow;
import java.util.List;
import java.util.stream.Stream;

/** Describes, for users, how much state a measure can hold for one key. */
public final class StateCost {

  private StateCost() {}

  /** Describes one of a view's measures. */
  public static String describe(Measure measure, View view) {
    boolean inGroups = !view.branches().get(0).groupKeys().isEmpty();
    boolean keepsRows =
        view.retracts(view.measures().indexOf(measure)) && !measure.call().subtracts();
    return (keepsRows ? "grows with rows" : describe(measure))
        + (inGroups ? ", for each group" : "");
  }

  /** Describes one of the aggregates over a view's inner groups or ranked rows. */
  public static String describe(RowAggregate aggregate, View view) {
    AggregateCall call = aggregate.call();
    boolean oneTotal = call.function().create(call) instanceof RetractableAccumulator;
    if (oneTotal && aggregate.window().equals(TimeWindow.LIFETIME)) {
      return "1 total";
    }
    return view.nesting().grouped().isEmpty()
        ? "up to 1 entry for each row"
        : "up to 1 entry for each group";
  }

  private static String describe(Measure measure) {
    TimeWindow window = measure.window();
    if (measure.call().function() == AggregateFunction.ROW_NUMBER) {
      return "up to %,d rows".formatted(new RowRanking(measure.call()).limit())
          + (window.upper().isEmpty() ? "" : ", and those that are too new for the window");
    }
    List<Bound> bounds = Stream.concat(window.lower().stream(), window.upper().stream()).toList();
    if (bounds.stream().anyMatch(bound -> bound.step().equals(Step.exact()))) {
      return "grows with events";
    }
    String slices = bounds.isEmpty() ? "1 slice" : upTo(slices(window, bounds));
    AggregateFunction function = measure.call().function();
    if (function.create(measure.call()) instanceof MultisetAggregate) {
      return slices + ", grows with distinct values";
    }
    return function.takesEventTime() ? slices + ", grows with sessions" : slices;
  }

  private static String upTo(long slices) {
    return slices == 1 ? "1 slice" : "up to " + slices + " slices";
  }

  /**
   * Returns the maximum number of slices. A new slice starts at each time in the retained range on
   * which a bound of the window can fall.
   */
  private static long slices(TimeWindow window, List<Bound> bounds) {
    long kept =
        window.lower().stream()
            .mapToLong(StateCost::reach)
            .min()
            .orElseGet(() -> bounds.stream().mapToLong(StateCost::reach).max().orElseThrow());
    List<Bound> grids =
        bounds.stream().map(bound -> new Bound(0, bound.step(), bound.after())).distinct().toList();
    long slices =
        grids.stream()
            .filter(grid -> grids.stream().noneMatch(other -> refines(other, grid)))
            .mapToLong(grid -> -Math.floorDiv(-kept, grid.step().millis()))
            .sum();
    // With no lower bound, everything older than the upper bounds forms one more slice.
    return window.lower().isEmpty() ? slices + 1 : slices;
  }

  /** Returns how far behind the clock the bound can be. */
  private static long reach(Bound bound) {
    return bound.length() + bound.step().millis();
  }

  private static boolean refines(Bound fine, Bound coarse) {
    return !fine.equals(coarse)
        && fine.after() == coarse.after()
        && coarse.step() instanceof Step.Fixed
        && coarse.step().millis() % fine.step().millis() == 0;
  }
}
