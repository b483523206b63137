package dev.footfall.batch.training;

import dev.footfall.feature.Definitions;
import dev.footfall.feature.RequestView;
import dev.footfall.feature.View;
import dev.footfall.schema.Column;
import dev.footfall.schema.ColumnReference;
import dev.footfall.schema.Expression;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The view that a training set computes for each label.
 *
 * @param stored whether the query stands for a stored view. Its request is then that view's key.
 */
public record TrainingView(Definitions definitions, RequestView query, boolean stored) {
  public static TrainingView of(Definitions definitions, RequestView view) {
    return new TrainingView(definitions, view, false);
  }

  /** Treats a stored view as the request view that looks up one key and returns all features. */
  public static TrainingView of(Definitions definitions, View view) {
    List<Column> keys = view.keys();
    List<Column> features = view.schema().features();
    int first = keys.size() + 1;
    List<Expression> key =
        IntStream.range(0, keys.size()).mapToObj(i -> cell(i, keys.get(i))).toList();
    List<RequestView.Output> outputs =
        IntStream.range(0, features.size())
            .mapToObj(
                i ->
                    new RequestView.Output(
                        features.get(i).name(),
                        cell(first + i, features.get(i)),
                        view.features().get(i).sql()))
            .toList();
    return new TrainingView(
        definitions,
        new RequestView(
            view.name(),
            view.name(),
            keys,
            Set.of(),
            List.of(new RequestView.Input(view.name(), false, keys, features)),
            List.of(new RequestView.Lookup(0, key, first)),
            outputs,
            Map.of(),
            ""),
        true);
  }

  private static Expression cell(int index, Column column) {
    return new ColumnReference(index, column.type(), column.name());
  }

  public LookupInputs inputs() {
    return new LookupInputs(definitions, query.inputs());
  }

  /** Returns the cells of the request row that any expression reads. */
  BitSet cellsRead() {
    return cellsOf(
        Stream.concat(
            query.steps().stream().flatMap(step -> step.arguments().stream()),
            query.outputs().stream().map(RequestView.Output::value)));
  }

  /** Returns the cells of the request row from which the keys of these lookups are computed. */
  static BitSet keyCells(List<RequestView.Lookup> lookups) {
    return cellsOf(lookups.stream().flatMap(lookup -> lookup.arguments().stream()));
  }

  /** Returns the lookups among some steps, in their order. */
  static List<RequestView.Lookup> lookups(List<RequestView.Step> steps) {
    return steps.stream()
        .filter(RequestView.Lookup.class::isInstance)
        .map(RequestView.Lookup.class::cast)
        .toList();
  }

  private static BitSet cellsOf(Stream<Expression> expressions) {
    return expressions
        .flatMapToInt(Expression::cells)
        .collect(BitSet::new, BitSet::set, BitSet::or);
  }
}
