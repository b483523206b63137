package dev.footfall.window;

import dev.footfall.aggregate.AggregateFunction;
import dev.footfall.feature.Measure;
import dev.footfall.feature.View;
import dev.footfall.schema.Expression;
import java.util.ArrayList;
import java.util.List;

/**
 * The distinct combinations of filter and arguments among a view's measures. Measures that differ
 * only in their window or function share an input, so that it is evaluated and sent only once.
 *
 * @param examples for each input, one measure that uses it
 * @param ofMeasure for each measure, the index of its input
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

  /** Returns false for {@code COUNT(x)}, which only needs to know whether x is NULL. */
  static boolean needsValues(Measure measure) {
    return measure.call().function() != AggregateFunction.COUNT;
  }
}
