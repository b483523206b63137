package dev.footfall.sql;

import dev.footfall.value.ValueType;
import java.math.BigDecimal;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlCharStringLiteral;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeName;

/**
 * Rewrites a long {@code IN} list as a lookup in a set. Flink's optimizer does this in a query, but
 * not in an expression that is compiled alone. The list would become a chain of ORs, which is slow
 * to run and far slower to generate.
 */
record LongLists(Planner planner, Typing types) {
  static final int MIN_SET_SIZE = 9;
  private static final int MAX_CHAIN_LENGTH = 100;

  SqlNode rewrite(SqlNode expression) {
    return Trees.rewrite(
        expression,
        node ->
            node.getKind() == SqlKind.IN || node.getKind() == SqlKind.NOT_IN
                ? lookUp((SqlCall) node)
                : Optional.empty());
  }

  private Optional<SqlNode> lookUp(SqlCall in) {
    SqlNode value = in.operand(0);
    SqlNodeList list = in.operand(1);
    if (list.size() < MIN_SET_SIZE) {
      return Optional.empty();
    } else if (types
        .of(value)
        .filter(type -> equalExactlyWhenTheirTextsAre(type, list))
        .isEmpty()) {
      if (list.size() > MAX_CHAIN_LENGTH) {
        throw new CompileException(
            in,
            "an IN list of over %d items must hold only texts, for a STRING, or only whole numbers, for a whole number"
                .formatted(MAX_CHAIN_LENGTH));
      }
      return Optional.empty();
    }
    List<String> members =
        list.stream().map(item -> text((SqlLiteral) Objects.requireNonNull(item))).toList();
    SqlParserPos at = in.getParserPosition();
    SqlNode found =
        Trees.call(
            planner.register(new OneOf(members)), Trees.cast(rewrite(value), SqlTypeName.VARCHAR));
    return Optional.of(
        in.getKind() == SqlKind.IN ? found : SqlStdOperatorTable.NOT.createCall(at, found));
  }

  private static boolean equalExactlyWhenTheirTextsAre(ValueType type, SqlNodeList list) {
    return type.equals(ValueType.STRING)
        ? list.stream().allMatch(SqlCharStringLiteral.class::isInstance)
        : type.integral()
            && list.stream()
                .allMatch(item -> item instanceof SqlNumericLiteral number && number.isInteger());
  }

  private static String text(SqlLiteral literal) {
    return literal instanceof SqlCharStringLiteral
        ? literal.getValueAs(String.class)
        : literal.getValueAs(BigDecimal.class).toPlainString();
  }
}
