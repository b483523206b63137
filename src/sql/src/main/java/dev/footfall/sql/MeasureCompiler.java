package dev.footfall.sql;

import dev.footfall.aggregate.AggregateCall;
import dev.footfall.aggregate.AggregateFunction;
import dev.footfall.aggregate.Parameter;
import dev.footfall.feature.Branch;
import dev.footfall.feature.Measure;
import dev.footfall.schema.Expression;
import dev.footfall.time.Bound;
import dev.footfall.time.Step;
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
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.flink.table.api.ValidationException;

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

  private static final Set<String> TRUNCATING =
      Set.of("AVG", "VAR_POP", "VAR_SAMP", "STDDEV_POP", "STDDEV_SAMP");
  private static final Set<AggregateFunction> COUNTING =
      Set.of(
          AggregateFunction.COUNT,
          AggregateFunction.COUNT_DISTINCT,
          AggregateFunction.APPROX_COUNT_DISTINCT,
          AggregateFunction.SESSION_COUNT);

  /** At a million events a second, one key would take a month to pass this count. */
  private static final Range COUNTS = Range.of(0, 1L << 42);

  /** Compiles an aggregate call, with or without a FILTER around it. */
  Compiled compile(SqlCall node) {
    boolean filtered = node.getKind() == SqlKind.FILTER;
    SqlCall call = filtered ? node.operand(0) : node;
    List<SqlNode> terms = filtered ? Trees.terms(node.operand(1)) : List.of();
    refuseNesting(call.getOperandList());
    refuseNesting(terms);
    try {
      return compile(call, Condition.of(terms, context.zone()));
    } catch (IllegalArgumentException wrong) {
      throw new CompileException(call, String.valueOf(wrong.getMessage()));
    } catch (ValidationException wrong) {
      throw FlinkCompileException.at(Trees.line(call), wrong);
    }
  }

  private Compiled compile(SqlCall node, Condition condition) {
    AggregateFunction function = Aggregates.functionOf(node);
    List<Inlined> inlined = inline(arguments(function, node), condition.terms());
    List<ValueType> types = argumentTypes(inlined, Traits::computed);
    AggregateCall call =
        new AggregateCall(
            function,
            types,
            constants(function, node),
            resultType(function, types),
            context.zone());
    TimeWindow window = condition.within(viewWindow);
    function.check(call, window);
    warn(node, call, window);
    Map<Integer, Branch.Term> terms = new TreeMap<>();
    inlined.forEach(each -> terms.put(each.branch(), term(each, call, window)));
    String[] meanings =
        terms.values().stream().map(Branch.Term::meaning).sorted().toArray(String[]::new);
    Traits result =
        new Traits(
            resultType(function, argumentTypes(inlined, Traits::declared)),
            call.resultType(),
            COUNTING.contains(function) ? COUNTS : Range.of(call.resultType()),
            false);
    return new Compiled(
        new Measure(
            call, window, meanings.length == 1 ? meanings[0] : CanonicalForm.fingerprint(meanings)),
        terms,
        result);
  }

  /** Returns the call in each branch whose events can count in it, or in all if there is none. */
  private List<Inlined> inline(List<SqlNode> arguments, List<SqlNode> filter) {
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
      if (union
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

  private Branch.Term term(Inlined inlined, AggregateCall call, TimeWindow window) {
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
    Optional<Expression> filter = Trees.and(inlined.filter()).map(cells::condition);
    String meaning =
        CanonicalForm.fingerprint(
            branches.get(inlined.branch()).grouping(),
            call.function().name(),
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

  private ValueType resultType(AggregateFunction function, List<ValueType> arguments) {
    return function.builtIn()
        ? context.planner().typeOf(function, arguments)
        : function.resultType(arguments);
  }

  private static List<SqlNode> arguments(AggregateFunction function, SqlCall call) {
    List<SqlNode> operands = call.getOperandList();
    boolean counts =
        function == AggregateFunction.COUNT || function == AggregateFunction.COUNT_DISTINCT;
    if (function == AggregateFunction.COUNT
        && operands.size() == 1
        && isEveryRow(operands.get(0))) {
      return List.of();
    } else if (operands.stream().anyMatch(Trees::isStar) || operands.isEmpty()) {
      throw new CompileException(
          call,
          counts
              ? "write COUNT(*), COUNT(x) or COUNT(DISTINCT x)"
              : "write " + Aggregates.usage(function));
    } else if (counts) {
      return operands;
    } else if (operands.size() != function.arguments() + function.parameters().size()
        || (function.takesEventTime() && !Condition.isEventTime(operands.get(0)))) {
      throw new CompileException(call, "write " + Aggregates.usage(function));
    }
    return operands.subList(0, function.arguments());
  }

  private static boolean isEveryRow(SqlNode argument) {
    return Trees.isStar(argument)
        || (argument instanceof SqlLiteral literal && literal.getValue() != null);
  }

  private List<Number> constants(AggregateFunction function, SqlCall call) {
    List<Number> constants = new ArrayList<>();
    for (Parameter parameter : function.parameters()) {
      SqlNode operand = call.operand(function.arguments() + constants.size());
      Number constant = Aggregates.constant(function, parameter, operand);
      constants.add(
          parameter == Parameter.STEP
              ? (Number) Step.of(constant.longValue(), context.zone()).millis()
              : constant);
    }
    return constants;
  }

  private static void refuseNesting(List<SqlNode> parts) {
    Optional<SqlNode> inner =
        parts.stream().flatMap(part -> Aggregates.firstIn(part).stream()).findFirst();
    if (inner.isPresent()) {
      throw new CompileException(
          inner.get(),
          "an aggregate cannot stand inside another: arguments and filters see one event at a time");
    }
  }

  private void warn(SqlCall node, AggregateCall call, TimeWindow window) {
    if (TRUNCATING.contains(call.function().name()) && call.resultType().integral()) {
      context
          .warnings()
          .add(
              node,
              "%1$s of whole numbers drops the fraction, as in Flink; to keep it, write %1$s(CAST(%2$s AS DOUBLE))"
                  .formatted(call.function(), SqlText.readable(node.operand(0))));
    }
    if (window.lower().stream().anyMatch(lower -> excludesAll(lower, window))) {
      context
          .warnings()
          .add(
              node,
              "no event is ever " + window.canonical() + "; the longer length is the lower bound");
    }
  }

  private static boolean excludesAll(Bound lower, TimeWindow window) {
    return (lower.length() == 0 && lower.step().equals(Step.exact()))
        || window.upper().stream()
            .anyMatch(
                upper -> upper.step().equals(lower.step()) && upper.length() > lower.length());
  }
}
