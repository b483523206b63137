package dev.footfall.sql;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlOrderBy;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlSetOperator;
import org.apache.calcite.sql.SqlWindow;

/**
 * Rejects valid SQL that Footfall does not support in a view, with a message that says what to
 * write instead.
 */
final class Unsupported {
  private static final String SLIDING =
      "group by the key alone and give each aggregate its window, as in"
          + " COUNT(*) FILTER (WHERE event_time >= AGO('7d', '1h'))";
  private static final Set<String> GROUP_WINDOWS = Set.of("TUMBLE", "HOP", "SESSION", "CUMULATE");

  private Unsupported() {}

  static void check(SqlNode query) {
    List<SqlNode> nodes = Trees.walk(query).toList();
    // Report a window function first, because it explains the TABLE(...) around it.
    for (SqlNode node : nodes) {
      // The parser marks the GROUP BY forms with a dollar sign.
      String name = Trees.name(node).replace("$", "");
      if (GROUP_WINDOWS.contains(name)) {
        throw new CompileException(node, name + " windows are not supported; " + SLIDING);
      }
    }
    nodes.forEach(Unsupported::checkNode);
  }

  /** Rejects a subquery inside an expression. */
  static void checkNoSubquery(SqlNode expression) {
    Optional<SqlNode> query =
        Trees.walk(expression).filter(node -> node.isA(SqlKind.QUERY)).findFirst();
    if (query.isPresent()) {
      throw new CompileException(
          query.get(),
          "a subquery can stand only in FROM or WITH; within an expression it is a join, and"
              + " a view reads each event on its own");
    }
  }

  private static void checkNode(SqlNode node) {
    switch (node.getKind()) {
      case OVER -> checkOver((SqlCall) node);
      case UNION -> {
        if (!((SqlSetOperator) ((SqlCall) node).getOperator()).isAll()) {
          throw new CompileException(
              ((SqlCall) node).<SqlNode>operand(1),
              "write UNION ALL. A plain UNION would drop events that are alike; to drop repeated ones, declare event_id");
        }
      }
      case INTERSECT, EXCEPT ->
          throw new CompileException(
              ((SqlCall) node).<SqlNode>operand(1),
              node.getKind()
                  + " is not supported; write one SELECT, with a FILTER on each aggregate");
      case ROLLUP, CUBE, GROUPING_SETS ->
          throw new CompileException(
              node, Trees.name(node) + " is not supported; write one view for each key");
      case ORDER_BY -> throw ordering((SqlOrderBy) node);
      case SELECT -> checkSelect((SqlSelect) node);
      default -> {}
    }
  }

  private static void checkOver(SqlCall over) {
    SqlNode function = over.operand(0);
    if (!Trees.name(function).equals("ROW_NUMBER")) {
      throw new CompileException(
          over, "OVER windows are not supported, except for ROW_NUMBER; " + SLIDING);
    } else if (!Trees.operands(function).isEmpty()
        || !(over.operand(1) instanceof SqlWindow window)
        || window.getRefName() != null
        || window.getLowerBound() != null) {
      throw new CompileException(
          over, "write the window in full and with no frame, as in " + Rankings.USAGE);
    }
  }

  private static CompileException ordering(SqlOrderBy query) {
    SqlNode limit = query.fetch == null ? query : query.fetch;
    return new CompileException(
        query.orderList.isEmpty() ? limit : query.orderList,
        "ORDER BY and LIMIT are not supported: every key has a row. For a ranking within a key,"
            + " use LAST_N, LARGEST_N or MOST_FREQUENT");
  }

  private static void checkSelect(SqlSelect select) {
    if (select.isDistinct()) {
      throw new CompileException(
          select,
          "SELECT DISTINCT is not supported; write a GROUP BY, use COUNT(DISTINCT x), or declare event_id to drop"
              + " repeated events");
    }
  }
}
