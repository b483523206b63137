package dev.footfall.sql;

import dev.footfall.aggregate.AggregateCall;
import dev.footfall.aggregate.AggregateFunction;
import dev.footfall.aggregate.Parameter;
import dev.footfall.feature.Measure;
import dev.footfall.schema.Expression;
import dev.footfall.time.Bound;
import dev.footfall.time.Step;
import dev.footfall.time.TimeWindow;
import dev.footfall.value.ValueType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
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
 * @param grouping the fingerprint of what all the view's measures share: the time zone, the event
 *     time, the keys and the rest of the WHERE
 */
record MeasureCompiler(CompileContext context, TimeWindow viewWindow, String grouping) {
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
  Measure compile(SqlCall node) {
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

  /** Returns the traits of a measure's result, which is wide if an argument is. */
  Traits traits(Measure measure) {
    AggregateCall call = measure.call();
    List<ValueType> declared =
        measure.arguments().stream()
            .map(argument -> context.eventRow().traits(argument).declared())
            .toList();
    return new Traits(
        resultType(call.function(), declared),
        call.resultType(),
        COUNTING.contains(call.function()) ? COUNTS : Range.of(call.resultType()),
        false);
  }

  private Measure compile(SqlCall node, Condition condition) {
    AggregateFunction function = Aggregates.functionOf(node);
    List<Expression> arguments =
        arguments(function, node).stream().map(context.eventRow()::compile).toList();
    List<ValueType> types = arguments.stream().map(Expression::type).toList();
    ValueType result = resultType(function, types);
    AggregateCall call =
        new AggregateCall(function, types, constants(function, node), result, context.zone());
    TimeWindow window = condition.within(viewWindow);
    function.check(call, window);
    warn(node, call, window);
    Optional<Expression> filter = condition.rest().map(context.eventRow()::condition);
    String fingerprint =
        CanonicalForm.fingerprint(
            grouping,
            function.name(),
            arguments.stream().map(Expression::canonical).toList().toString(),
            call.constants().toString(),
            filter.map(Expression::canonical).orElse(""),
            window.canonical());
    boolean corrected =
        Stream.concat(arguments.stream(), filter.stream())
            .anyMatch(expression -> context.eventRow().traits(expression).corrected());
    return new Measure(
        call,
        arguments,
        filter.orElse(null),
        window,
        CanonicalForm.correctedIf(corrected, fingerprint));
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
