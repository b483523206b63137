package dev.footfall.sql;

import java.util.Set;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlOrderBy;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlSnapshot;

/** Rejects valid SQL that a request view cannot hold, and says what to write instead. */
final class RequestRefusals {
  private static final String EACH_ROW = "a request view answers each row of a request once, ";
  private static final String AGGREGATE_EVENTS =
      "Requests are not stored, so aggregate events in a stored view, and LEFT JOIN that";

  private RequestRefusals() {}

  /** Checks a query or a part of a FROM clause, but not the queries inside it. */
  static void checkShape(SqlNode node) {
    if (node instanceof SqlSelect select) {
      checkSelect(select);
    } else if (node instanceof SqlJoin join && join.getCondition() != null) {
      checkExpression(join.getCondition());
    } else if (node instanceof SqlOrderBy query) {
      throw new CompileException(
          query.orderList.isEmpty() && query.fetch != null ? query.fetch : query.orderList,
          EACH_ROW
              + "in the order sent, so it has no ORDER BY or LIMIT. Select the score, and sort the answer in the caller");
    } else if (node.isA(SqlKind.SET_QUERY)) {
      throw new CompileException(
          ((SqlCall) node).<SqlNode>operand(1),
          EACH_ROW
              + "so it has no "
              + node.getKind()
              + ". Choose between values with CASE, or write two request views");
    } else if (node instanceof SqlSnapshot) {
      throw noSystemTime(node);
    }
  }

  private static void checkSelect(SqlSelect select) {
    SqlNode where = select.getWhere();
    SqlNode grouping = select.getGroup() == null ? select.getHaving() : select.getGroup();
    if (grouping != null) {
      throw new CompileException(
          grouping, EACH_ROW + "so it has no GROUP BY or HAVING. " + AGGREGATE_EVENTS);
    } else if (where != null) {
      throw new CompileException(
          where,
          EACH_ROW
              + "so it has no WHERE. Select the condition as a column, or write CASE WHEN ... END");
    } else if (select.isDistinct()) {
      throw new CompileException(select, EACH_ROW + "so it has no DISTINCT; remove it");
    }
    checkExpression(select.getSelectList());
  }

  static void checkExpression(SqlNode expression) {
    Trees.walk(expression).forEach(RequestRefusals::checkPart);
  }

  private static void checkPart(SqlNode node) {
    String name = Trees.name(node);
    if (node.isA(SqlKind.QUERY)) {
      throw new CompileException(
          node,
          "a subquery can stand only in FROM or WITH; to read a stored row, write "
              + RequestJoin.USAGE);
    } else if (node.getKind() == SqlKind.OVER) {
      throw new CompileException(
          node,
          "each row of a request is computed on its own, so a request view has no OVER. Rank or compare the rows in the caller");
    } else if (Aggregates.isCall(node) || GroupRow.isOtherAggregate(node)) {
      throw new CompileException(
          node,
          "each row of a request is computed on its own, so a request view has no aggregate such as %s. %s"
              .formatted(SqlText.readable(node), AGGREGATE_EVENTS));
    } else if (Determinism.isUnrepeatable(node)) {
      throw new CompileException(
          node,
          name
              + " is not deterministic, so a training set would get other values. Send the value in the request, or write MOD(HASH_CODE(user_id), 10)");
    } else if (name.equals("PROCTIME")
        || name.equals("CURRENT_WATERMARK")
        || (name.equals("UNIX_TIMESTAMP") && Trees.operands(node).isEmpty())) {
      throw new CompileException(
          node,
          name
              + " reads another clock than the request's; write NOW(), or EXTRACT(EPOCH FROM NOW()) for seconds");
    } else if ((name.equals("NOW") || Determinism.CLOCK_KEYWORDS.contains(name))
        && !Trees.operands(node).isEmpty()) {
      throw new CompileException(
          node, name + " takes no precision, and always has milliseconds; remove the argument");
    }
  }

  /** Returns the error for a join with something that has no stored rows to look up. */
  static CompileException notJoinable(SqlNode joined, Set<String> joinable) {
    if (Trees.walk(joined).limit(2).anyMatch(SqlSnapshot.class::isInstance)) {
      return noSystemTime(joined);
    } else if (joined.getKind() == SqlKind.UNNEST) {
      return new CompileException(
          joined,
          EACH_ROW + "so it has no UNNEST. Send each element as a row, or read one with items[1]");
    }
    String choices =
        joinable.isEmpty()
            ? "there are none above this line"
            : "those above this line are " + String.join(", ", joinable);
    return new CompileException(
        joined,
        "%s cannot be joined. A request view looks up stored views and keyed tables by name, and %s. If it only selects from one of those, join that one, and move the expressions to this SELECT. To use events, group them in a CREATE VIEW that is not TEMPORARY"
            .formatted(joined instanceof SqlIdentifier ? "'" + joined + "'" : "a query", choices));
  }

  private static CompileException noSystemTime(SqlNode where) {
    return new CompileException(
        where,
        "remove FOR SYSTEM_TIME AS OF: a request view always reads rows as they are at NOW()");
  }
}
