package dev.footfall.batch.training;

import dev.footfall.feature.Definitions;
import dev.footfall.feature.RequestView;
import dev.footfall.feature.View;
import dev.footfall.schema.Column;
import dev.footfall.schema.ColumnReference;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.Expression;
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

  /** Returns the tables whose stored events and versions it is computed from. */
  public List<EventTable> tables() {
    return inputs().tables();
  }

  /** Like {@link #tables}, with the keyed tables that its stored views join to their events. */
  public List<EventTable> allTables() {
    return inputs().allTables();
  }

  LookupInputs inputs() {
    return new LookupInputs(definitions, query.inputs());
  }

  /** Whether any expression reads this cell of the request row. */
  boolean reads(int cell) {
    return Stream.concat(
            query.steps().stream().flatMap(step -> step.arguments().stream()),
            query.outputs().stream().map(RequestView.Output::value))
        .flatMapToInt(Expression::cells)
        .anyMatch(each -> each == cell);
  }
}
