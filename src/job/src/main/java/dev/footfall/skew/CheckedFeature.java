package dev.footfall.skew;

import dev.footfall.aggregate.AggregateFunction;
import dev.footfall.feature.Feature;
import dev.footfall.feature.Measure;
import dev.footfall.feature.View;
import dev.footfall.schema.ColumnReference;
import dev.footfall.time.TimeWindow;
import dev.footfall.window.AggregateInput;
import dev.footfall.window.Projection;
import dev.footfall.window.RowChange;
import java.util.EnumSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** What the check needs to know about one feature of a stored view. */
final class CheckedFeature {
  /** Several events move these by no more than the sum of what each does alone. */
  private static final Set<AggregateFunction> BOUNDED =
      EnumSet.of(
          AggregateFunction.COUNT,
          AggregateFunction.COUNT_DISTINCT,
          AggregateFunction.SUM,
          AggregateFunction.MIN,
          AggregateFunction.MAX);

  /** Its index in the view. */
  final int index;

  final boolean scored;
  final boolean approximate;

  /** Whether it is a number whose range follows from the effect of each event alone. */
  final boolean bounded;

  private final View view;
  private final Feature feature;
  private final Projection projection;

  /** Whether events can affect it other than through its own measures. */
  private final boolean indirect;

  CheckedFeature(View view, int index, Projection projection) {
    this.view = view;
    this.index = index;
    this.projection = projection;
    feature = view.features().get(index);
    indirect = view.having() != null || !view.nesting().levels().isEmpty();
    scored = feature.value().canonical().contains("PREDICT'");
    approximate = measures().anyMatch(measure -> measure.call().function().approximate());
    bounded =
        !indirect
            && feature.value() instanceof ColumnReference column
            && column.index() >= view.keys().size()
            && column.type().numeric()
            && measures()
                .map(measure -> measure.call().function())
                .allMatch(
                    function ->
                        BOUNDED.contains(function)
                            || (function == AggregateFunction.AVG && column.type().floating()));
  }

  /** Whether a change can make a difference at some instant from {@code from} to {@code to}. */
  boolean isAffectedBy(Change change, long from, long to) {
    AggregateInput event = change.event();
    if (event == null || indirect) {
      return true;
    }
    for (int measure : feature.measures()) {
      long first = Math.max(from, view.measures().get(measure).window().enters(event.time()));
      if (first <= to && projection.counts(event, measure, first)) {
        return true;
      }
    }
    return false;
  }

  /** Returns the instants at which a change's rows enter or leave the feature's windows. */
  LongStream edges(Change change) {
    List<AggregateInput> rows =
        change.event() != null
            ? List.of(change.event())
            : Objects.requireNonNull(change.rows()).parts().stream()
                .map(RowChange.Part::input)
                .toList();
    return windows()
        .flatMapToLong(
            window ->
                rows.stream()
                    .flatMapToLong(
                        row ->
                            LongStream.of(window.enters(row.time()), window.leaves(row.time()))));
  }

  private Stream<TimeWindow> windows() {
    return (indirect ? view.measures().stream() : measures()).map(Measure::window).distinct();
  }

  private Stream<Measure> measures() {
    return feature.measures().stream().map(view.measures()::get);
  }
}
