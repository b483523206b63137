package dev.footfall.window;

import dev.footfall.aggregate.AggregateCall;
import dev.footfall.aggregate.AggregateFunction;
import dev.footfall.feature.Branch;
import dev.footfall.feature.View;
import dev.footfall.schema.Expression;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The distinct combinations of filter and arguments among a view's measures. Measures that differ
 * only in their window or function share an input, so that it is evaluated and sent only once.
 *
 * @param examples for each input, the index of one measure that uses it
 * @param ofMeasure for each measure, the index of its input
 */
record Inputs(List<Integer> examples, List<Integer> ofMeasure) {

  static Inputs of(View view) {
    List<Object> seen = new ArrayList<>();
    List<Integer> examples = new ArrayList<>();
    List<Integer> ofMeasure = new ArrayList<>();
    for (int i = 0; i < view.measures().size(); i++) {
      int measure = i;
      Object identity =
          List.of(
              view.branches().stream()
                  .map(branch -> identity(branch.terms().get(measure)))
                  .toList(),
              needsValues(view.measures().get(i).call()));
      if (!seen.contains(identity)) {
        seen.add(identity);
        examples.add(i);
      }
      ofMeasure.add(seen.indexOf(identity));
    }
    return new Inputs(examples, ofMeasure);
  }

  private static List<String> identity(Branch.@Nullable Term term) {
    if (term == null) {
      return List.of();
    }
    Expression filter = term.filter();
    return Stream.concat(
            Stream.of(filter == null ? "" : filter.canonical()),
            term.arguments().stream().map(Expression::canonical))
        .toList();
  }

  /** Returns false for {@code COUNT(x)}, which only needs to know whether x is NULL. */
  static boolean needsValues(AggregateCall call) {
    return call.function() != AggregateFunction.COUNT;
  }
}
