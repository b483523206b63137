package dev.footfall.window;

import dev.footfall.aggregate.AggregateFunction;
import dev.footfall.feature.Measure;
import dev.footfall.feature.View;
import dev.footfall.schema.Expression;
import java.util.ArrayList;
import java.util.List;

/**
 * The different pairs of filter and arguments in a view. Measures that differ only in window or
 * function share one, which is evaluated and sent once.
 *
 * @param examples for each input, one measure that has it
 * @param ofMeasure for each measure, its input
 */
record Inputs(List<Measure> examples, List<Integer> ofMeasure) {

  static Inputs of(View view) {
    List<Object> seen = new ArrayList<>();
    List<Measure> examples = new ArrayList<>();
    List<Integer> ofMeasure = new ArrayList<>();
    for (Measure measure : view.measures()) {
      Expression filter = measure.filter();
      Object identity =
          List.of(
              filter == null ? "" : filter.canonical(),
              measure.arguments().stream().map(Expression::canonical).toList(),
              needsValues(measure));
      if (!seen.contains(identity)) {
        seen.add(identity);
        examples.add(measure);
      }
      ofMeasure.add(seen.indexOf(identity));
    }
    return new Inputs(examples, ofMeasure);
  }

  /** {@code COUNT(x)} only asks whether x is NULL. */
  static boolean needsValues(Measure measure) {
    return measure.call().function() != AggregateFunction.COUNT;
  }
}
