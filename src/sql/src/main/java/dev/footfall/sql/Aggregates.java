package dev.footfall.sql;

import dev.footfall.aggregate.AggregateFunction;
import dev.footfall.aggregate.Parameter;
import dev.footfall.time.Durations;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlCharStringLiteral;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.apache.calcite.sql.SqlSelectKeyword;

/**
 * Recognizes calls of Footfall's aggregates in a parse tree, and parses their constant arguments.
 */
final class Aggregates {
  private Aggregates() {}

  static Optional<AggregateFunction> named(String name) {
    return written().stream().filter(function -> function.name().equals(name)).findFirst();
  }

  /** Whether the node is a call of one of our aggregates, or any call with a FILTER. */
  static boolean isCall(SqlNode node) {
    return node.getKind() == SqlKind.FILTER
        || (node instanceof SqlCall call
            && call.getOperator() instanceof SqlFunction
            && named(Trees.name(call)).isPresent());
  }

  static Optional<SqlNode> firstIn(SqlNode expression) {
    return Trees.walk(expression).filter(Aggregates::isCall).findFirst();
  }

  static AggregateFunction functionOf(SqlCall call) {
    AggregateFunction function =
        named(Trees.name(call)).orElseThrow(() -> unknown(call)).withOperands(call.operandCount());
    SqlLiteral quantifier = call.getFunctionQuantifier();
    if (quantifier == null || quantifier.getValue() != SqlSelectKeyword.DISTINCT) {
      return function;
    }
    return switch (function) {
      case COUNT -> AggregateFunction.COUNT_DISTINCT;
      case SUM -> AggregateFunction.SUM_DISTINCT;
      case AVG -> AggregateFunction.AVG_DISTINCT;
      case MIN, MAX -> function;
      default ->
          throw new CompileException(
              call, "only COUNT, SUM and AVG take DISTINCT; write " + usage(function));
    };
  }

  static CompileException unknown(SqlNode call) {
    return new CompileException(
        call,
        Trees.name(call)
            + " is not an aggregate that Footfall keeps; there are "
            + written().stream().map(Enum::name).collect(Collectors.joining(", ")));
  }

  /** An example call, such as {@code LAST_N(x, 10)}. */
  static String usage(AggregateFunction function) {
    List<String> parts = new ArrayList<>();
    if (function.takesEventTime()) {
      parts.add("event_time");
    } else {
      parts.addAll(List.of("x", "y", "z").subList(0, function.arguments()));
    }
    function.parameters().forEach(parameter -> parts.add(example(parameter)));
    return function.sqlName()
        + (function.name().equals(function.sqlName() + "_DISTINCT") ? "(DISTINCT " : "(")
        + String.join(", ", parts)
        + ")";
  }

  /**
   * Parses a constant argument. Throws IllegalArgumentException, with a message for users, if it is
   * invalid.
   */
  static Number constant(AggregateFunction function, Parameter parameter, SqlNode node) {
    if (node instanceof SqlCharStringLiteral text
        && (parameter == Parameter.LENGTH || parameter == Parameter.STEP)) {
      return Durations.parse(text.getValueAs(String.class));
    } else if (node instanceof SqlNumericLiteral literal) {
      BigDecimal number = literal.getValueAs(BigDecimal.class);
      if (parameter == Parameter.FRACTION && number.signum() >= 0 && number.doubleValue() <= 1) {
        return number.doubleValue();
      } else if (parameter == Parameter.SIZE && literal.isInteger() && number.signum() > 0) {
        return number.min(BigDecimal.valueOf(Long.MAX_VALUE)).longValue();
      }
    }
    throw new IllegalArgumentException(
        "%s takes %s where it has %s, as in %s"
            .formatted(
                function.sqlName(),
                description(parameter),
                SqlText.readable(node),
                usage(function)));
  }

  private static String description(Parameter parameter) {
    return switch (parameter) {
      case SIZE -> "a constant whole number above 0";
      case LENGTH, STEP -> "a constant length in quotes";
      case FRACTION -> "a constant from 0 to 1";
    };
  }

  private static String example(Parameter parameter) {
    return switch (parameter) {
      case SIZE -> "10";
      case LENGTH -> "'12h'";
      case STEP -> "'1h'";
      case FRACTION -> "0.95";
    };
  }

  /** Returns the functions that SQL calls by their own names. */
  static List<AggregateFunction> written() {
    return Arrays.stream(AggregateFunction.values())
        .filter(
            function ->
                function.name().equals(function.sqlName())
                    && function != AggregateFunction.ROW_NUMBER)
        .toList();
  }
}
