package dev.footfall.sql;

import dev.footfall.value.ValueType;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlBasicTypeNameSpec;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlDataTypeSpec;
import org.apache.calcite.sql.SqlFunctionCategory;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlUnresolvedFunction;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.type.SqlTypeName;
import org.jspecify.annotations.Nullable;

/** Walks and rewrites Calcite's parse trees. A tree is never changed in place. */
final class Trees {
  private Trees() {}

  static int line(SqlNode node) {
    return node.getParserPosition().getLineNum();
  }

  static boolean isStar(@Nullable SqlNode node) {
    return node instanceof SqlIdentifier name && name.isStar();
  }

  /** Returns the function's or operator's name in upper case, or "" if the node is not a call. */
  static String name(SqlNode node) {
    return node instanceof SqlCall call
        ? call.getOperator().getName().toUpperCase(Locale.ROOT)
        : "";
  }

  /**
   * Returns the node and its descendants, parents first. It skips the identifiers that name a ROW's
   * field or a named argument.
   */
  static Stream<SqlNode> walk(SqlNode node) {
    List<SqlNode> nodes = new ArrayList<>();
    collect(node, nodes);
    return nodes.stream();
  }

  /**
   * Returns a copy in which each outermost node for which the rule has a replacement is replaced. A
   * node that the tree has in several places is rewritten once, and stays shared.
   */
  static SqlNode rewrite(SqlNode node, Function<SqlNode, Optional<SqlNode>> rule) {
    return rewrite(node, rule, new IdentityHashMap<>());
  }

  private static SqlNode rewrite(
      SqlNode node, Function<SqlNode, Optional<SqlNode>> rule, Map<SqlNode, SqlNode> done) {
    SqlNode result = done.get(node);
    if (result == null) {
      result =
          rule.apply(node).orElseGet(() -> withChildren(node, child -> rewrite(child, rule, done)));
      done.put(node, result);
    }
    return result;
  }

  /** Returns the node's operands, with the items of a list in place of the list. */
  static List<SqlNode> operands(SqlNode node) {
    return children(node).stream()
        .flatMap(
            child -> child instanceof SqlNodeList ? operands(child).stream() : Stream.of(child))
        .toList();
  }

  /** Returns a copy of the call in which each of its {@link #operands} is changed. */
  static SqlCall withOperands(SqlCall call, UnaryOperator<SqlNode> change) {
    return (SqlCall)
        withChildren(
            call,
            child ->
                child instanceof SqlNodeList ? withChildren(child, change) : change.apply(child));
  }

  static SqlCall withOperand(SqlCall call, int index, SqlNode operand) {
    SqlNode[] operands = call.getOperandList().toArray(SqlNode[]::new);
    operands[index] = operand;
    return call.getOperator().createCall(call.getParserPosition(), operands);
  }

  /** Returns a call of a function that the planner has registered. */
  static SqlNode call(String function, SqlNode... arguments) {
    SqlParserPos at = arguments[0].getParserPosition();
    SqlIdentifier name = new SqlIdentifier(function, at);
    return new SqlUnresolvedFunction(
            name, null, null, null, null, SqlFunctionCategory.USER_DEFINED_FUNCTION)
        .createCall(at, arguments);
  }

  /** Returns a cast to a type that takes no precision, or to an unbounded VARCHAR. */
  static SqlNode cast(SqlNode value, SqlTypeName type) {
    SqlParserPos at = value.getParserPosition();
    int precision = type == SqlTypeName.VARCHAR ? Integer.MAX_VALUE : -1;
    return SqlStdOperatorTable.CAST.createCall(
        at, value, new SqlDataTypeSpec(new SqlBasicTypeNameSpec(type, precision, at), at));
  }

  static SqlNode cast(SqlNode value, ValueType type) {
    SqlSelect parsed = (SqlSelect) Script.parse("SELECT CAST(NULL AS " + type + ")").get(0).tree();
    SqlNode spec = ((SqlCall) parsed.getSelectList().get(0)).operand(1);
    return SqlStdOperatorTable.CAST.createCall(value.getParserPosition(), value, spec);
  }

  /** Returns the name of a keyword that the parser has made an operand, or "" for another node. */
  static String symbol(SqlNode node) {
    return node instanceof SqlLiteral literal && literal.getValue() instanceof Enum<?> symbol
        ? symbol.name()
        : "";
  }

  /** The terms of a conjunction. */
  static List<SqlNode> terms(SqlNode condition) {
    return flatten(condition, SqlKind.AND);
  }

  /** The operands of a chain of one operator, however it is bracketed. */
  static List<SqlNode> flatten(SqlNode node, SqlKind operator) {
    return node.getKind() == operator
        ? children(node).stream().flatMap(child -> flatten(child, operator).stream()).toList()
        : List.of(node);
  }

  static Optional<SqlNode> and(List<SqlNode> terms) {
    return terms.stream()
        .reduce(
            (left, right) ->
                SqlStdOperatorTable.AND.createCall(left.getParserPosition(), left, right));
  }

  private static void collect(SqlNode node, List<SqlNode> nodes) {
    nodes.add(node);
    children(node).forEach(child -> collect(child, nodes));
  }

  private static SqlNode withChildren(SqlNode node, UnaryOperator<SqlNode> change) {
    if (node instanceof SqlNodeList list) {
      List<SqlNode> items = children(list).stream().map(change).toList();
      // Calcite recognizes its empty list by identity, and would write a bare ORDER BY for a copy.
      return list.isEmpty() ? list : new SqlNodeList(items, list.getParserPosition());
    } else if (node instanceof SqlCall call) {
      SqlNode[] operands = call.getOperandList().toArray(SqlNode[]::new);
      for (int i = 0; i < (endsInName(call) ? 1 : operands.length); i++) {
        if (operands[i] != null) {
          operands[i] = change.apply(operands[i]);
        }
      }
      return call.getOperator()
          .createCall(call.getFunctionQuantifier(), call.getParserPosition(), operands);
    }
    return node;
  }

  private static List<SqlNode> children(SqlNode node) {
    if (node instanceof SqlNodeList list) {
      return list.stream().filter(Objects::nonNull).toList();
    } else if (node instanceof SqlCall call) {
      return endsInName(call)
          ? List.of(call.<SqlNode>operand(0))
          : call.getOperandList().stream().filter(Objects::nonNull).toList();
    }
    return List.of();
  }

  private static boolean endsInName(SqlCall call) {
    return call.getKind() == SqlKind.DOT || call.getKind() == SqlKind.ARGUMENT_ASSIGNMENT;
  }
}
