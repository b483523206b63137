package dev.footfall.sql;

import static java.util.stream.Collectors.joining;

import dev.footfall.eval.UnnestedRows;
import dev.footfall.event.BadRecord;
import dev.footfall.event.EventRow;
import dev.footfall.event.Version;
import dev.footfall.feature.Branch;
import dev.footfall.feature.Feature;
import dev.footfall.feature.Unnest;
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
 * Watches events to find the conditions of a view's branch that none of them meets, as happens when
 * a condition misspells a value. Time bounds and conditions on joined columns are not watched. A
 * FILTER sees only the events that meet the view's WHERE.
 */
public final class UnmatchedFilters {
  private final List<Column> columns;
  private final ClassLoader userCode;
  private final UnnestedRows rows;
  private final Branch branch;
  private final @Nullable Watch where;
  private final List<Watch> filters = new ArrayList<>();

  public UnmatchedFilters(EventTable table, View view, Branch branch, ClassLoader userCode) {
    this.branch = branch;
    rows = new UnnestedRows(branch, userCode);
    this.columns = table.columns();
    this.userCode = userCode;
    Expression condition = branch.where();
    where =
        condition == null || readsJoin(condition, table)
            ? null
            : new Watch(condition, "the WHERE of " + view.name());
    Set<String> seen = new HashSet<>();
    for (Branch.Term term : new TreeMap<>(branch.terms()).values()) {
      Expression filter = term.filter();
      if (filter != null && !readsJoin(filter, table) && seen.add(filter.canonical())) {
        filters.add(new Watch(filter, "the filter of " + featuresWith(filter, view, branch)));
      }
    }
  }

  /** Whether every condition has been met, so that further events can change nothing. */
  public boolean allMatched() {
    return filters.isEmpty() && (where == null || where.matched);
  }

  public void add(EventRow event) {
    Version version = event.version();
    if (version != null && version.deleted()) {
      return;
    }
    try {
      rows.of(event.cells()).forEach(this::add);
    } catch (BadRecord leftOut) {
      // The run's report counts and explains this event.
    }
  }

  private void add(@Nullable Object[] row) {
    if (where == null || where.test(row)) {
      filters.removeIf(filter -> filter.test(row));
    }
  }

  /**
   * Describes each condition that has seen events and met none. In a union, a filter may well be
   * meant for other branches, so it is reported only if its features get nothing from any.
   */
  public static List<String> warnings(List<UnmatchedFilters> branches) {
    Set<Integer> fed = new HashSet<>();
    branches.forEach(
        each ->
            each.branch
                .terms()
                .forEach(
                    (measure, term) -> {
                      if (each.filters.stream().noneMatch(watch -> watch.isOf(term))) {
                        fed.add(measure);
                      }
                    }));
    List<String> warnings = new ArrayList<>();
    for (UnmatchedFilters each : branches) {
      Stream<Watch> filters =
          each.filters.stream()
              .filter(
                  watch ->
                      each.branch.terms().entrySet().stream()
                          .anyMatch(
                              term -> watch.isOf(term.getValue()) && !fed.contains(term.getKey())));
      Stream.concat(Stream.ofNullable(each.where), filters)
          .filter(watch -> watch.tested && !watch.matched)
          .map(Watch::describe)
          .forEach(warnings::add);
    }
    return warnings.stream().distinct().toList();
  }

  private static String featuresWith(Expression filter, View view, Branch branch) {
    return view.features().stream()
        .filter(
            feature ->
                feature.measures().stream()
                    .flatMap(index -> Stream.ofNullable(branch.terms().get(index)))
                    .map(Branch.Term::filter)
                    .anyMatch(its -> its != null && its.canonical().equals(filter.canonical())))
        .map(Feature::qualifier)
        .collect(joining(", "));
  }

  /** An element of a joined collection is as unknown here as a joined column. */
  private boolean readsJoin(Expression condition, EventTable table) {
    return Stream.concat(Stream.of(condition), branch.unnests().stream().map(Unnest::collection))
        .flatMap(UnmatchedFilters::columnsOf)
        .anyMatch(cell -> table.joins().stream().anyMatch(join -> join.hasCell(cell.index())));
  }

  private String nameOf(int cell) {
    return cell < columns.size() ? columns.get(cell).name() : "The element";
  }

  private static Stream<ColumnReference> columnsOf(Expression expression) {
    return expression instanceof GeneratedExpression generated
        ? generated.inputs().stream().flatMap(UnmatchedFilters::columnsOf)
        : expression instanceof ColumnReference cell ? Stream.of(cell) : Stream.empty();
  }

  /** One condition, with the values of its columns in the events that came before a match. */
  private final class Watch {
    private final Evaluator condition;
    private final String canonical;
    private final String description;
    private final Map<Integer, SeenValues> seen = new TreeMap<>();
    private boolean tested;
    private boolean matched;

    Watch(Expression condition, String place) {
      this.condition = condition.open(userCode);
      canonical = condition.canonical();
      columnsOf(condition).forEach(cell -> seen.put(cell.index(), new SeenValues(cell.type())));
      String sql =
          condition instanceof GeneratedExpression generated
              ? generated.sql()
              : nameOf(((ColumnReference) condition).index());
      description = "no event matched " + sql + ", " + place + ".";
    }

    boolean isOf(Branch.Term term) {
      Expression filter = term.filter();
      return filter != null && filter.canonical().equals(canonical);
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
          .map(cell -> " %s was %s.".formatted(nameOf(cell.getKey()), cell.getValue()))
          .collect(joining("", description, ""));
    }
  }
}
