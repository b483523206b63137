package dev.footfall.sql;

import dev.footfall.scalar.Arithmetic;
import dev.footfall.scalar.Narrowing;
import dev.footfall.scalar.NumberText;
import dev.footfall.value.ValueType;
import dev.footfall.value.ValueType.Kind;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.fun.SqlCase;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeName;

/** Replaces the arithmetic and the casts in which Flink would wrap, saturate or drop a number. */
record NumberCorrections(Corrector corrector) {

  Optional<SqlNode> rewrite(SqlCall call) {
    boolean binary = call.operandCount() == 2;
    return switch (Trees.name(call)) {
      case "+" -> binary ? arithmetic(call, Arithmetic.ADD) : Optional.empty();
      case "-" -> arithmetic(call, binary ? Arithmetic.SUBTRACT : Arithmetic.NEGATE);
      case "*" -> arithmetic(call, Arithmetic.MULTIPLY);
      case "/" -> arithmetic(call, Arithmetic.DIVIDE);
      case "MOD", "%" -> withDecimal(call);
      case "ABS" -> arithmetic(call, Arithmetic.ABS);
      case "ROUND" -> binary ? arithmetic(call, Arithmetic.ROUND) : Optional.empty();
      case "TRUNCATE" -> truncate(call);
      case "CAST", "TRY_CAST" -> cast(call);
      case "COALESCE" -> binary ? shortCircuit(call) : Optional.empty();
      default -> Optional.empty();
    };
  }

  /**
   * Flink evaluates both arguments of COALESCE, so a number that does not fit would cost the event
   * even if it is not needed. A CASE names the first argument twice, so that must be a column.
   */
  private Optional<SqlNode> shortCircuit(SqlCall call) {
    Optional<ValueType> type = corrector.types().of(call).filter(ValueType::numeric);
    SqlNode fallback = call.operand(1);
    if (type.isEmpty()
        || !(call.operand(0) instanceof SqlIdentifier first)
        || Trees.walk(fallback).noneMatch(Planner::callsOwnFunction)) {
      return Optional.empty();
    }
    SqlParserPos at = call.getParserPosition();
    SqlNode present = SqlStdOperatorTable.IS_NOT_NULL.createCall(at, first);
    SqlNode choice =
        new SqlCase(at, null, SqlNodeList.of(present), SqlNodeList.of(first), fallback);
    return Optional.of(choice).filter(it -> corrector.types().of(it).equals(type));
  }

  private Optional<SqlNode> arithmetic(SqlCall call, Arithmetic operation) {
    Optional<ValueType> type = corrector.types().of(call).filter(ValueType::integral);
    if (type.isEmpty()) {
      return operation == Arithmetic.ROUND ? Optional.empty() : withDecimal(call);
    }
    Range range = range(operation, call.getOperandList(), type.get());
    if (range.fits(type.get())) {
      corrector.ranges().note(call, range);
      return Optional.empty();
    }
    corrector.corrects(true);
    SqlNode[] operands = call.getOperandList().toArray(SqlNode[]::new);
    SqlNode rewritten;
    if (range.fits(ValueType.BIGINT)) {
      operands[0] = Trees.cast(operands[0], SqlTypeName.BIGINT);
      rewritten = call.getOperator().createCall(call.getParserPosition(), operands);
    } else {
      rewritten = corrector.call(operation, ValueType.BIGINT, operands);
    }
    return Optional.of(corrector.ranges().note(rewritten, range.within(ValueType.BIGINT)));
  }

  /**
   * Flink converts a whole number to the DECIMAL type of the result before it calculates, so it
   * fails on {@code 1.0 / 50}, whose type has room for only one digit before the point.
   */
  private Optional<SqlNode> withDecimal(SqlCall call) {
    Optional<ValueType> result =
        corrector.types().of(call).filter(type -> type.kind() == Kind.DECIMAL);
    for (int i = 0; result.isPresent() && i < call.operandCount(); i++) {
      SqlNode operand = call.operand(i);
      if (corrector.types().isWhole(operand)
          && !corrector.ranges().of(operand).fits(result.get())) {
        corrector.corrects(true);
        int digits =
            Range.of(corrector.types().of(operand).orElseThrow()).high().toString().length();
        ValueType exact = ValueType.decimal(digits, 0);
        return Optional.of(
            Trees.withOperand(
                call, i, corrector.call(new Narrowing(exact, false), exact, operand)));
      }
    }
    return Optional.empty();
  }

  private Range range(Arithmetic operation, List<SqlNode> operands, ValueType type) {
    Range first = corrector.ranges().of(operands.get(0)).within(type);
    Range last = corrector.ranges().of(operands.get(operands.size() - 1)).within(type);
    return switch (operation) {
      case ADD -> first.plus(last);
      case SUBTRACT -> first.plus(last.negated());
      case MULTIPLY -> first.times(last);
      case DIVIDE -> first.dividedBy(last);
      case NEGATE -> first.negated();
      case ABS -> first.eitherSign();
      // Rounding to tens or more at most doubles a number.
      case ROUND -> last.low().signum() >= 0 ? first : first.times(Range.of(0, 2));
    };
  }

  /** Flink cuts by way of a DECIMAL(38, 18), and reads a FLOAT's 0.7 as 0.699999988. */
  private Optional<SqlNode> truncate(SqlCall call) {
    return corrector
        .types()
        .of(call.operand(0))
        .filter(ValueType::floating)
        .map(
            type -> {
              corrector.corrects(type.kind() == Kind.FLOAT && call.operandCount() == 2);
              return corrector.call(
                  Arithmetic.truncate(), type, call.getOperandList().toArray(SqlNode[]::new));
            });
  }

  private Optional<SqlNode> cast(SqlCall cast) {
    SqlNode value = cast.operand(0);
    Optional<ValueType> target =
        corrector.types().of(cast).filter(to -> to.numeric() || !to.scalar());
    Optional<ValueType> source = target.flatMap(unused -> corrector.types().of(value));
    if (source.isEmpty()) {
      return Optional.empty();
    }
    ValueType from = source.get();
    ValueType to = target.orElseThrow();
    boolean lenient = Trees.name(cast).equals("TRY_CAST");
    if (from.equals(ValueType.STRING) && to.numeric() && !to.integral()) {
      return Optional.of(corrector.call(new NumberText(to, lenient), to, lenient, value));
    }
    ValueType checked = narrowed(from, to, corrector.ranges().of(value));
    if (checked.equals(from)) {
      return Optional.empty();
    }
    Narrowing narrowing = new Narrowing(checked, lenient);
    SqlNode fitting = corrector.call(narrowing, checked, lenient, value);
    return Optional.of(Trees.withOperand(cast, 0, fitting));
  }

  /** Returns {@code from}, with the type of {@code to} wherever a number may not fit that. */
  private ValueType narrowed(ValueType from, ValueType to, Range range) {
    if (from.numeric() && to.numeric() && !to.floating()) {
      boolean mayRoundUp = !to.integral() && from.scale() > to.scale();
      if ((mayRoundUp ? range.plus(Range.of(-1, 1)) : range).fits(to)) {
        return from;
      }
      // Flink gives NULL for a DECIMAL that does not fit, which aggregates skip as they do a
      // failure.
      corrector.corrects(to.integral());
      return to;
    } else if (from.kind() != to.kind() || from.children().size() != to.children().size()) {
      return from;
    }
    List<ValueType> children =
        IntStream.range(0, from.children().size())
            .mapToObj(i -> narrowed(from.child(i), to.child(i), Range.of(from.child(i))))
            .toList();
    return new ValueType(from.kind(), from.precision(), from.scale(), children, from.names());
  }
}
