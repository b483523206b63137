package dev.footfall.sql;

import dev.footfall.aggregate.AggregateCall;
import dev.footfall.aggregate.AggregateFunction;
import dev.footfall.aggregate.Parameter;
import dev.footfall.time.Bound;
import dev.footfall.time.Step;
import dev.footfall.time.TimeWindow;
import dev.footfall.value.ValueType;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.flink.table.api.ValidationException;

/**
 * Compiles the parts of an aggregate call that do not depend on the kind of row that it aggregates.
 */
record AggregateCalls(CompileContext context) {
  private static final Set<String> TRUNCATING =
      Set.of("AVG", "VAR_POP", "VAR_SAMP", "STDDEV_POP", "STDDEV_SAMP");

  /** At a million events a second, one key would take a month to pass this count. */
  private static final Range COUNTS = Range.of(0, 1L << 42);

  /**
   * A call as it was written, with the terms of its FILTER and the arguments that it takes from
   * each row.
   */
  record Written(
      SqlCall call, AggregateFunction function, List<SqlNode> arguments, List<SqlNode> filter) {
    /** Parses an aggregate call, with or without a FILTER around it. */
    static Written of(SqlCall node) {
      boolean filtered = node.getKind() == SqlKind.FILTER;
      SqlCall call = filtered ? node.operand(0) : node;
      AggregateFunction function = Aggregates.functionOf(call);
      return new Written(
          call,
          function,
          AggregateCalls.arguments(function, call),
          filtered ? Trees.terms(node.operand(1)) : List.of());
    }

    /** Runs a step of compiling the call, and reports its failures at the call's line. */
    <T> T compiling(Supplier<T> step) {
      try {
        return step.get();
      } catch (IllegalArgumentException wrong) {
        throw new CompileException(call, String.valueOf(wrong.getMessage()));
      } catch (ValidationException wrong) {
        throw FlinkCompileException.at(Trees.line(call), wrong);
      }
    }
  }

  /**
   * Returns the call for arguments of these types, after checking it and warning of likely
   * mistakes. The window holds all the rows that can count.
   */
  AggregateCall compile(
      Written written, List<ValueType> types, TimeWindow window, boolean ofEvents) {
    AggregateFunction function = written.function();
    AggregateCall call =
        new AggregateCall(
            function,
            types,
            constants(function, written.call()),
            resultType(function, types),
            context.zone());
    function.check(call, window);
    warn(written.call(), call, ofEvents ? window : TimeWindow.LIFETIME);
    return call;
  }

  /**
   * Returns the traits of a call's result, which is wide if an argument is wider than its declared
   * type.
   */
  Traits result(AggregateCall call, List<ValueType> declared) {
    return new Traits(
        resultType(call.function(), declared),
        call.resultType(),
        call.function().counts() ? COUNTS : Range.of(call.resultType()),
        false);
  }

  /** Returns the refusal of a sketch over rows that can leave. */
  static CompileException cannotForget(Written sketch, String rows) {
    return new CompileException(
        sketch.call(),
        "%s cannot forget a row, so it does not stand over %s. Write %s, which is exact"
            .formatted(
                sketch.function(),
                rows,
                sketch.function().counts() ? "COUNT(DISTINCT x)" : "PERCENTILE(x, 0.95)"));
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
    } else if (operands.size() != function.arguments() + function.parameters().size()) {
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

  private void warn(SqlCall node, AggregateCall call, TimeWindow window) {
    if (TRUNCATING.contains(call.function().sqlName()) && call.resultType().integral()) {
      context
          .warnings()
          .add(
              node,
              "%1$s of whole numbers drops the fraction, as in Flink; to keep it, write %1$s(%3$sCAST(%2$s AS DOUBLE))"
                  .formatted(
                      call.function().sqlName(),
                      SqlText.readable(node.operand(0)),
                      call.function() == AggregateFunction.AVG_DISTINCT ? "DISTINCT " : ""));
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
