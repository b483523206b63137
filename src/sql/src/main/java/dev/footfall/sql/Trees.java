package dev.footfall.sql;

import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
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
    return Stream.concat(Stream.of(node), children(node).stream().flatMap(Trees::walk));
  }

  /**
   * Returns a copy in which each outermost node for which the rule has a replacement is replaced.
   */
  static SqlNode rewrite(SqlNode node, Function<SqlNode, Optional<SqlNode>> rule) {
    return rule.apply(node).orElseGet(() -> rewriteChildren(node, rule));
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

  private static SqlNode rewriteChildren(SqlNode node, Function<SqlNode, Optional<SqlNode>> rule) {
    if (node instanceof SqlNodeList list) {
      List<SqlNode> items = children(list).stream().map(item -> rewrite(item, rule)).toList();
      return new SqlNodeList(items, list.getParserPosition());
    } else if (node instanceof SqlCall call) {
      SqlNode[] operands = call.getOperandList().toArray(SqlNode[]::new);
      for (int i = 0; i < (endsInName(call) ? 1 : operands.length); i++) {
        if (operands[i] != null) {
          operands[i] = rewrite(operands[i], rule);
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
