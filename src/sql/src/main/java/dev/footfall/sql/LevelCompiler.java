package dev.footfall.sql;

import dev.footfall.aggregate.AggregateCall;
import dev.footfall.aggregate.AggregateFunction;
import dev.footfall.feature.Level;
import dev.footfall.feature.RowAggregate;
import dev.footfall.feature.RowNumbers;
import dev.footfall.schema.Expression;
import dev.footfall.time.TimeWindow;
import dev.footfall.value.ValueType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlNode;

/** Compiles the aggregates that a grouping has over inner groups, or over ranked events. */
final class LevelCompiler implements AggregateCells {
  private static final int MILLISECOND_DIGITS = 3;

  private final CompileContext context;
  private final InnerRow row;
  private final Optional<SqlNode> rowTime;
  private final RowNumbers rows;
  private final Condition condition;
  private final Optional<Expression> where;
  private final Set<Integer> whereReads = new TreeSet<>();
  private final List<RowAggregate> aggregates = new ArrayList<>();

  /**
   * Creates the compiler.
   *
   * @param terms the AND terms that every row must meet
   * @param rowTime the expression that orders the rows in time, if they have one
   */
  LevelCompiler(
      CompileContext context, InnerRow row, List<SqlNode> terms, Optional<SqlNode> rowTime) {
    this.context = context;
    this.row = row;
    this.rowTime = rowTime;
    Rankings.Bounded bounded = bounds(terms);
    rows = bounded.rows();
    condition = split(bounded.terms(), whereReads);
    where =
        Trees.and(condition.terms())
            .map(all -> row.cells().condition(all, Trees.and(terms).orElseThrow()));
  }

  Level finish() {
    return new Level(row.columns(), row.keys(), where.orElse(null), aggregates);
  }

  @Override
  public Cell compile(SqlCall node) {
    AggregateCalls.Written written = AggregateCalls.Written.of(node);
    if (written.function().approximate()) {
      throw AggregateCalls.cannotForget(written, "inner groups or ranked rows");
    }
    return written.compiling(() -> compile(written));
  }

  private Cell compile(AggregateCalls.Written written) {
    Set<Integer> read = new TreeSet<>(whereReads);
    ExpressionCompiler cells = row.cells();
    Rankings.Bounded bounded = bounds(written.filter());
    Condition own = split(bounded.terms(), read);
    List<Expression> arguments =
        written.arguments().stream()
            .map(argument -> cells.compile(row.overCells(argument, read)))
            .toList();
    Optional<Expression> filter =
        Trees.and(own.terms())
            .map(all -> cells.condition(all, Trees.and(written.filter()).orElseThrow()));
    List<RowAggregate.Bounds> bounds = boundsByTime(written, own, read);
    Optional<Expression> time = bounds.stream().findFirst().map(RowAggregate.Bounds::time);
    TimeWindow window = bounds.isEmpty() ? TimeWindow.LIFETIME : bounds.get(0).window();
    AggregateCalls calls = new AggregateCalls(context);
    AggregateCall call =
        calls.compile(
            written,
            arguments.stream().map(Expression::type).toList(),
            row instanceof RankedRow ranked ? window.within(ranked.window()) : window,
            ofEvents());
    RowNumbers numbers = rows.within(bounded.rows());
    // The expressions stay readable in this text, so that the functions which they call can be
    // found.
    String canonical =
        call.function().name()
            + List.of(
                row.canonical(),
                text(where),
                arguments.stream().map(Expression::canonical).toList(),
                call.constants(),
                text(filter),
                bounds.stream()
                    .map(each -> each.time().canonical() + each.window().canonical())
                    .toList(),
                numbers.readable());
    int index = aggregates.stream().map(RowAggregate::canonical).toList().indexOf(canonical);
    if (index < 0) {
      index = aggregates.size();
      aggregates.add(
          new RowAggregate(
              call,
              window,
              arguments,
              filter.orElse(null),
              time.orElse(null),
              bounds.stream().skip(1).toList(),
              numbers,
              List.copyOf(read),
              canonical));
    }
    Traits result =
        calls.result(
            call, arguments.stream().map(argument -> cells.traits(argument).declared()).toList());
    return new Cell(index, result, call.function().counts(), canonical, row.measures(read));
  }

  /**
   * Returns the window of each time that the aggregate reads. A time by which its function orders
   * the rows comes first.
   */
  private List<RowAggregate.Bounds> boundsByTime(
      AggregateCalls.Written written, Condition own, Set<Integer> read) {
    Map<String, RowAggregate.Bounds> byTime = new TreeMap<>();
    for (Condition each : List.of(condition, own)) {
      for (int i = 0; i < each.times().size(); i++) {
        Expression time = time(each.times().get(i));
        TimeWindow window = each.windowOf(i, context.zone());
        byTime.merge(
            time.canonical(),
            new RowAggregate.Bounds(time, ofEvents() ? window.forEvents() : window),
            (one, other) -> new RowAggregate.Bounds(time, one.window().within(other.window())));
      }
    }
    List<RowAggregate.Bounds> all = new ArrayList<>();
    AggregateFunction function = written.function();
    if (function.readsTime()) {
      SqlNode order =
          function.takesEventTime()
              ? written.arguments().get(0)
              : rowTime.orElseThrow(
                  () ->
                      new IllegalArgumentException(
                          function
                              + " orders the inner groups by their time, so the inner SELECT needs a column such as MAX(event_time) AS event_time"));
      if (row instanceof RankedRow && !Condition.isEventTime(order)) {
        throw new IllegalArgumentException("write " + Aggregates.usage(function));
      }
      // A ranked row with no time counts as the oldest, unless a bound or the function leaves it
      // out.
      Expression time =
          time(
              row instanceof RankedRow ranked && byTime.isEmpty() && !function.takesEventTime()
                  ? ranked.order(read)
                  : row.overCells(order, read));
      all.add(
          Objects.requireNonNullElse(
              byTime.remove(time.canonical()), new RowAggregate.Bounds(time, TimeWindow.LIFETIME)));
    }
    all.addAll(byTime.values());
    return all;
  }

  /** Whether every row's time is past. */
  private boolean ofEvents() {
    return row instanceof RankedRow ranked && !ranked.keyed();
  }

  private Expression time(SqlNode overCells) {
    Expression time = row.cells().compile(overCells);
    if (time.type().kind() != ValueType.Kind.TIMESTAMP_LTZ
        || time.type().precision() > MILLISECOND_DIGITS) {
      throw new CompileException(
          overCells,
          "the time of an inner group must be a TIMESTAMP_LTZ(3), such as MAX(event_time), but it is "
              + time.type());
    }
    return time;
  }

  private Rankings.Bounded bounds(List<SqlNode> terms) {
    return row instanceof RankedRow
        ? Rankings.bounds(terms)
        : new Rankings.Bounded(RowNumbers.ALL, terms);
  }

  /**
   * Rewrites the terms first, because the inner aggregates in them may have time bounds of their
   * own.
   */
  private Condition split(List<SqlNode> terms, Set<Integer> read) {
    List<SqlNode> overCells = terms.stream().map(term -> row.overCells(term, read)).toList();
    return row instanceof RankedRow
        ? Condition.of(overCells, context.zone())
        : Condition.ofGroups(overCells, context.zone());
  }

  private static String text(Optional<Expression> expression) {
    return expression.map(Expression::canonical).orElse("");
  }
}
