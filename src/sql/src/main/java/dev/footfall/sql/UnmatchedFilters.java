package dev.footfall.sql;

import static java.util.stream.Collectors.joining;

import dev.footfall.event.EventRow;
import dev.footfall.feature.Feature;
import dev.footfall.feature.Measure;
import dev.footfall.feature.View;
import dev.footfall.schema.Column;
import dev.footfall.schema.ColumnReference;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.Expression;
import dev.footfall.schema.Expression.Evaluator;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Watches events to find the conditions of a view that none of them meets, as happens when a
 * condition misspells a value. Time bounds are not watched. A FILTER sees only the events that meet
 * the view's WHERE.
 */
public final class UnmatchedFilters {
  private final List<Column> columns;
  private final ClassLoader userCode;
  private final @Nullable Watch where;
  private final List<Watch> filters = new ArrayList<>();

  public UnmatchedFilters(EventTable table, View view, ClassLoader userCode) {
    this.columns = table.columns();
    this.userCode = userCode;
    Expression condition = view.where();
    where = condition == null ? null : new Watch(condition, "the WHERE of " + view.name());
    Set<String> seen = new HashSet<>();
    for (Measure measure : view.measures()) {
      Expression filter = measure.filter();
      if (filter != null && seen.add(filter.canonical())) {
        filters.add(new Watch(filter, "the filter of " + featuresWith(filter, view)));
      }
    }
  }

  /** Whether every condition has been met, so that further events can change nothing. */
  public boolean allMatched() {
    return filters.isEmpty() && (where == null || where.matched);
  }

  public void add(EventRow event) {
    @Nullable Object[] row = event.cells();
    if (where == null || where.test(row)) {
      filters.removeIf(filter -> filter.test(row));
    }
  }

  /** Describes each condition that has seen events and met none. */
  public List<String> warnings() {
    return Stream.concat(Stream.ofNullable(where), filters.stream())
        .filter(watch -> watch.tested && !watch.matched)
        .map(Watch::describe)
        .toList();
  }

  private static String featuresWith(Expression filter, View view) {
    return view.features().stream()
        .filter(
            feature ->
                feature.measures().stream()
                    .map(index -> view.measures().get(index).filter())
                    .anyMatch(its -> its != null && its.canonical().equals(filter.canonical())))
        .map(Feature::qualifier)
        .collect(joining(", "));
  }

  private static Stream<ColumnReference> columnsOf(Expression expression) {
    return expression instanceof GeneratedExpression generated
        ? generated.inputs().stream().flatMap(UnmatchedFilters::columnsOf)
        : Stream.of((ColumnReference) expression);
  }

  /** One condition, with the values of its columns in the events that came before a match. */
  private final class Watch {
    private final Evaluator condition;
    private final String description;
    private final Map<Integer, SeenValues> seen = new TreeMap<>();
    private boolean tested;
    private boolean matched;

    Watch(Expression condition, String place) {
      this.condition = condition.open(userCode);
      columnsOf(condition).forEach(cell -> seen.put(cell.index(), new SeenValues(cell.type())));
      String sql =
          condition instanceof GeneratedExpression generated
              ? generated.sql()
              : columns.get(((ColumnReference) condition).index()).name();
      description = "no event matched " + sql + ", " + place + ".";
    }

    boolean test(@Nullable Object[] row) {
      tested = true;
      boolean holds = holds(row);
      matched |= holds;
      if (!matched) {
        seen.forEach((index, values) -> values.add(row[index]));
      }
      return holds;
    }

    private boolean holds(@Nullable Object[] row) {
      try {
        return Boolean.TRUE.equals(condition.evaluate(row));
      } catch (RuntimeException | StackOverflowError thrownBySql) {
        // The run's report counts and explains this event.
        return false;
      }
    }

    String describe() {
      return seen.entrySet().stream()
          .map(cell -> " %s was %s.".formatted(columns.get(cell.getKey()).name(), cell.getValue()))
          .collect(joining("", description, ""));
    }
  }
}
