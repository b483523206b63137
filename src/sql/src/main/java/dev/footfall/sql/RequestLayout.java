package dev.footfall.sql;

import dev.footfall.feature.RequestView;
import dev.footfall.schema.Column;
import dev.footfall.schema.ColumnReference;
import dev.footfall.schema.Expression;
import dev.footfall.sql.RequestCell.Derived;
import dev.footfall.sql.RequestCell.Joined;
import dev.footfall.sql.RequestCell.Scored;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.calcite.sql.SqlIdentifier;

/**
 * Lays out the request row of one view. The row has only the lookups, columns and scores that the
 * outputs need, so nothing else is read or computed.
 */
final class RequestLayout {
  private final RequestCells cells;
  private final Set<Integer> seen = new HashSet<>();

  /** The first cell of each step, by {@link #stepOf}. A step follows those that it reads. */
  private final Map<Object, RequestCell> steps = new LinkedHashMap<>();

  /** The columns that are read from each input. */
  private final Map<RequestInput, List<Column>> inputs = new LinkedHashMap<>();

  /** Where the cells of each step start in the request row. */
  private final Map<Object, Integer> starts = new HashMap<>();

  private RequestLayout(RequestCells cells) {
    this.cells = cells;
  }

  static RequestView compile(SqlIdentifier name, RequestQuery query, ZoneId zone) {
    Names.checkRequestView(name);
    RequestCells cells = query.cells();
    for (Relation.Output column : query.columns()) {
      if (column.name().isEmpty()) {
        throw new CompileException(
            column.line(), cells.readable(column.value()) + " has no name; add AS and one");
      }
    }
    List<RequestView.Output> outputs =
        query.columns().stream()
            .map(
                column ->
                    new RequestView.Output(
                        column.name(),
                        cells.compileOutput(column.value()),
                        cells.readable(column.value())))
            .toList();
    RequestLayout layout = new RequestLayout(cells);
    outputs.forEach(output -> layout.collect(output.value()));
    return layout.finish(name.getSimple(), outputs, fingerprint(cells, outputs, zone));
  }

  private static String fingerprint(
      RequestCells cells, List<RequestView.Output> outputs, ZoneId zone) {
    return CanonicalForm.fingerprint(
        zone.getId(),
        cells.request().stream()
            .map(
                column ->
                    SqlText.name(column.name())
                        + column.type()
                        + (cells.required().contains(column.name()) ? " NOT NULL" : ""))
            .collect(Collectors.joining(", ")),
        outputs.stream().map(output -> SqlText.name(output.name())).collect(Collectors.joining()),
        cells.digest(outputs.stream().map(RequestView.Output::value).toList()));
  }

  private void collect(Expression expression) {
    for (int index : expression.cells().toArray()) {
      RequestCell cell = cells.cell(index);
      if (!seen.add(index)) {
        continue;
      }
      cell.arguments().forEach(this::collect);
      if (cell instanceof Joined joined) {
        List<Column> columns = inputs.computeIfAbsent(joined.input(), unused -> new ArrayList<>());
        if (!columns.contains(joined.column())) {
          columns.add(joined.column());
        }
      }
      if (cell instanceof Joined || cell instanceof Scored) {
        steps.putIfAbsent(stepOf(cell), cell);
      }
    }
  }

  private static Object stepOf(RequestCell cell) {
    return cell instanceof Joined joined ? joined.lookup() : cell;
  }

  private RequestView finish(String name, List<RequestView.Output> outputs, String fingerprint) {
    List<RequestInput> order = List.copyOf(inputs.keySet());
    List<RequestView.Step> placed = new ArrayList<>();
    Map<String, String> models = new HashMap<>();
    int next = cells.request().size() + 1;
    for (RequestCell cell : steps.values()) {
      starts.put(stepOf(cell), next);
      if (cell instanceof Joined joined) {
        placed.add(
            new RequestView.Lookup(order.indexOf(joined.input()), place(cell.arguments()), next));
        next += columnsOf(joined.input()).size();
      } else if (cell instanceof Scored scored) {
        placed.add(new RequestView.Scoring(scored.call(), place(cell.arguments()), next++));
        models.put(scored.path(), scored.call().model().hash());
      }
    }
    return new RequestView(
        name,
        cells.table(),
        cells.request(),
        cells.required(),
        order.stream()
            .map(it -> new RequestView.Input(it.name(), it.keyed(), it.keys(), columnsOf(it)))
            .toList(),
        placed,
        outputs.stream()
            .map(it -> new RequestView.Output(it.name(), place(it.value()), it.sql()))
            .toList(),
        models,
        fingerprint);
  }

  private List<Column> columnsOf(RequestInput input) {
    return Objects.requireNonNull(inputs.get(input));
  }

  private List<Expression> place(List<Expression> expressions) {
    return expressions.stream().map(this::place).toList();
  }

  /** Turns an expression over {@link RequestCells} into one over the request row. */
  private Expression place(Expression expression) {
    if (expression instanceof GeneratedExpression code) {
      return new GeneratedExpression(
          code.type(), code.canonical(), code.sql(), place(code.inputs()), code.code());
    } else if (expression instanceof Narrowed narrowed) {
      return new Narrowed(place(narrowed.wide()), narrowed.type());
    } else if (expression instanceof NumericKey key) {
      return new NumericKey(place(key.number()), key.type());
    }
    ColumnReference reference = (ColumnReference) expression;
    RequestCell cell = cells.cell(reference.index());
    if (cell instanceof RequestCell.Given) {
      return reference;
    } else if (cell instanceof Derived derived) {
      return derived.value().apply(place(derived.arguments()));
    }
    int offset =
        cell instanceof Joined joined ? columnsOf(joined.input()).indexOf(joined.column()) : 0;
    return new ColumnReference(
        Objects.requireNonNull(starts.get(stepOf(cell))) + offset,
        reference.type(),
        reference.canonical());
  }
}
