package dev.footfall.sql;

import dev.footfall.aggregate.AggregateCall;
import dev.footfall.aggregate.AggregateFunction;
import dev.footfall.aggregate.RowRanking;
import dev.footfall.feature.Branch;
import dev.footfall.feature.Measure;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.Expression;
import dev.footfall.time.TimeWindow;
import dev.footfall.value.ValueType;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;

/**
 * Compiles each aggregate call of one view into a measure, which is one aggregate over one window.
 *
 * @param viewWindow the time bounds in the view's WHERE
 * @param union whether the view reads a UNION ALL
 */
record MeasureCompiler(
    CompileContext context, TimeWindow viewWindow, List<CompiledBranch> branches, boolean union) {
  /**
   * A compiled aggregate call.
   *
   * @param measure its fingerprint covers the terms' meanings, but not their tables
   * @param terms by the index of the branch
   * @param result the traits of its value, which is wide if an argument is
   */
  record Compiled(Measure measure, Map<Integer, Branch.Term> terms, Traits result) {}

  /** A call's arguments and the terms of its FILTER, over one branch's table. */
  private record Inlined(
      int branch, ExpressionCompiler cells, List<SqlNode> arguments, List<SqlNode> filter) {}

  /** Compiles an aggregate call, with or without a FILTER around it. */
  Compiled compile(SqlCall node) {
    AggregateCalls.Written written = AggregateCalls.Written.of(node);
    refuseNesting(written.call().getOperandList());
    refuseNesting(written.filter());
    if (written.function().takesEventTime() && !Condition.isEventTime(written.arguments().get(0))) {
      throw new CompileException(written.call(), "write " + Aggregates.usage(written.function()));
    }
    return written.compiling(
        () -> {
          Condition condition = Condition.of(written.filter(), context.zone());
          List<Inlined> inlined = inline(written.arguments(), condition.terms(), union);
          boolean keyed = keyed(inlined);
          if (keyed && written.function().approximate()) {
            throw AggregateCalls.cannotForget(written, "a keyed table, whose rows change");
          }
          TimeWindow window = window(condition.window().within(viewWindow), inlined);
          AggregateCalls calls = new AggregateCalls(context);
          AggregateCall call =
              calls.compile(written, argumentTypes(inlined, Traits::computed), window, !keyed);
          return compile(
              inlined, call, window, calls.result(call, argumentTypes(inlined, Traits::declared)));
        });
  }

  /**
   * Compiles the measure that keeps the rows of a ROW_NUMBER, as {@link RowRanking} describes it.
   */
  Compiled compileRanking(List<SqlNode> arguments, List<Number> constants) {
    List<Inlined> inlined = inline(arguments, List.of(), false);
    AggregateCall call =
        new AggregateCall(
            AggregateFunction.ROW_NUMBER,
            argumentTypes(inlined, Traits::computed),
            constants,
            ValueType.BIGINT,
            context.zone());
    return compile(inlined, call, window(viewWindow, inlined), Traits.of(ValueType.BIGINT));
  }

  private boolean keyed(List<Inlined> inlined) {
    return inlined.stream().anyMatch(each -> branches.get(each.branch()).query().keyed());
  }

  /** An event counts only once it is past, but the time of a keyed row may be in the future. */
  private TimeWindow window(TimeWindow written, List<Inlined> inlined) {
    return keyed(inlined) ? written : written.forEvents();
  }

  private Compiled compile(
      List<Inlined> inlined, AggregateCall call, TimeWindow window, Traits result) {
    Map<Integer, Branch.Term> terms = new TreeMap<>();
    boolean keepsRows = keyed(inlined) && !call.subtracts();
    inlined.forEach(each -> terms.put(each.branch(), term(each, call, window, keepsRows)));
    String[] meanings =
        terms.values().stream().map(Branch.Term::meaning).sorted().toArray(String[]::new);
    return new Compiled(
        new Measure(
            call, window, meanings.length == 1 ? meanings[0] : CanonicalForm.fingerprint(meanings)),
        terms,
        result);
  }

  /**
   * Returns the call in each branch. With {@code pruned}, it leaves out those whose events cannot
   * count, unless that is all of them.
   */
  private List<Inlined> inline(List<SqlNode> arguments, List<SqlNode> filter, boolean pruned) {
    List<Inlined> all = new ArrayList<>();
    List<Inlined> possible = new ArrayList<>();
    for (int i = 0; i < branches.size(); i++) {
      BranchQuery branch = branches.get(i).query();
      Inlined call =
          new Inlined(
              i,
              branch.cells(),
              arguments.stream().map(branch::inline).toList(),
              filter.stream().map(branch::inline).toList());
      all.add(call);
      if (pruned
          && call.arguments().stream()
              .flatMap(argument -> branch.source().constant(argument).stream())
              .allMatch(Objects::nonNull)) {
        branch
            .simplified(call.filter())
            .ifPresent(
                rest ->
                    possible.add(new Inlined(call.branch(), call.cells(), call.arguments(), rest)));
      }
    }
    return possible.isEmpty() ? all : possible;
  }

  /** The branches declare the same types, but one may compute in a wider type than another. */
  private List<ValueType> argumentTypes(List<Inlined> inlined, Function<Traits, ValueType> which) {
    List<ValueType> types = new ArrayList<>();
    for (int i = 0; i < inlined.get(0).arguments().size(); i++) {
      Set<ValueType> found = new LinkedHashSet<>();
      for (Inlined each : inlined) {
        found.add(which.apply(each.cells().traits(each.cells().compile(each.arguments().get(i)))));
      }
      types.add(
          context
              .planner()
              .commonType(found)
              .orElseThrow(
                  () ->
                      new IllegalArgumentException(
                          "the argument is one of " + found + "; CAST it to one type")));
    }
    return types;
  }

  /** The engine gives a keyed row with no time the oldest one, which must not meet a time bound. */
  private List<SqlNode> filter(Inlined inlined, TimeWindow window) {
    List<SqlNode> terms = new ArrayList<>(inlined.filter());
    if (branches.get(inlined.branch()).query().keyed()
        && inlined.cells().has(EventTable.EVENT_TIME)
        && !window.equals(TimeWindow.LIFETIME)) {
      terms.add(
          SqlStdOperatorTable.IS_NOT_NULL.createCall(
              SqlParserPos.ZERO, new SqlIdentifier(EventTable.EVENT_TIME, SqlParserPos.ZERO)));
    }
    return terms;
  }

  /**
   * Compiles what one branch contributes.
   *
   * @param keepsRows whether the state holds each row so that it can leave. State of the plain form
   *     is then of no use, even for the branches of events.
   */
  private Branch.Term term(
      Inlined inlined, AggregateCall call, TimeWindow window, boolean keepsRows) {
    ExpressionCompiler cells = inlined.cells();
    List<Expression> arguments = new ArrayList<>();
    for (SqlNode argument : inlined.arguments()) {
      ValueType type = call.argumentTypes().get(arguments.size());
      Expression compiled = cells.compile(argument);
      arguments.add(
          compiled.type().equals(type)
              ? compiled
              : cells.compileStored(Trees.cast(argument, type)));
    }
    Optional<Expression> filter = Trees.and(filter(inlined, window)).map(cells::condition);
    String meaning =
        CanonicalForm.fingerprint(
            branches.get(inlined.branch()).grouping(),
            call.function().name() + (keepsRows ? " RETRACTING" : ""),
            arguments.stream().map(Expression::canonical).toList().toString(),
            call.constants().toString(),
            filter.map(Expression::canonical).orElse(""),
            window.canonical());
    boolean corrected =
        Stream.concat(arguments.stream(), filter.stream())
            .anyMatch(expression -> cells.traits(expression).corrected());
    return new Branch.Term(
        arguments, filter.orElse(null), CanonicalForm.correctedIf(corrected, meaning));
  }

  private static void refuseNesting(List<SqlNode> parts) {
    Optional<SqlNode> inner =
        parts.stream().flatMap(part -> Aggregates.firstIn(part).stream()).findFirst();
    if (inner.isPresent()) {
      throw nested(inner.get());
    }
  }

  static CompileException nested(SqlNode inner) {
    return new CompileException(
        inner,
        "an aggregate cannot stand inside another: arguments and filters see one event at a time. Put the inner aggregate in a WITH that has its own GROUP BY");
  }
}
