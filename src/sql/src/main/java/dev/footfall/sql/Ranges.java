package dev.footfall.sql;

import dev.footfall.value.ValueType;
import java.math.BigDecimal;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.fun.SqlCase;

/**
 * Finds the range of each whole number in an expression. Arithmetic that cannot overflow is left to
 * Flink, so that it costs nothing more and keeps its fingerprint. For that reason, a change to
 * these rules changes fingerprints.
 */
final class Ranges {
  private static final Range LENGTHS = Range.of(0, 1 << 30);

  private final Typing types;
  private final IdentityHashMap<SqlNode, Range> known = new IdentityHashMap<>();

  Ranges(Typing types) {
    this.types = types;
  }

  /** Notes the range of a node, and returns the node. */
  SqlNode note(SqlNode node, Range range) {
    known.put(node, range);
    return node;
  }

  Range of(SqlNode node) {
    Range range = known.get(node);
    if (range == null) {
      ValueType type = types.of(node).orElse(ValueType.BIGINT);
      range = type.integral() ? derive(node).orElse(Range.of(type)).within(type) : Range.of(type);
      known.put(node, range);
    }
    return range;
  }

  private Optional<Range> derive(SqlNode node) {
    if (node instanceof SqlNumericLiteral number) {
      return Optional.of(Range.only(number.getValueAs(BigDecimal.class).toBigInteger()));
    } else if (node instanceof SqlCase choice) {
      return anyOf(
          Stream.concat(
              choice.getThenOperands().stream(), Stream.ofNullable(choice.getElseOperand())));
    } else if (!(node instanceof SqlCall)) {
      return Optional.empty();
    }
    List<SqlNode> operands = ((SqlCall) node).getOperandList();
    return switch (Trees.name(node)) {
      case "COALESCE", "IFNULL", "GREATEST", "LEAST" -> anyOf(operands.stream());
      case "IF" -> anyOf(operands.stream().skip(1));
      case "CAST", "TRY_CAST", "NULLIF", "FLOOR", "CEIL" -> anyOf(operands.stream().limit(1));
      case "ROUND", "TRUNCATE" -> Optional.of(of(operands.get(0)).or(Range.of(0, 0)));
      case "MOD", "%" -> Optional.of(of(operands.get(1)).eitherSign());
      case "SIGN" -> Optional.of(Range.of(-1, 1));
      case "CHAR_LENGTH", "CHARACTER_LENGTH", "CARDINALITY", "POSITION", "LOCATE", "INSTR" ->
          Optional.of(LENGTHS);
      default -> Optional.empty();
    };
  }

  private Optional<Range> anyOf(Stream<SqlNode> values) {
    return values
        .filter(value -> !SqlUtil.isNullLiteral(value, false))
        .map(this::of)
        .reduce(Range::or);
  }
}
