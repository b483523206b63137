package dev.footfall.sql;

import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.flink.sql.parser.ddl.SqlCreateView;

/**
 * Flink 1.20 loses the type of the ROW in {@code LAST_N(CAST(ROW(a, b) AS ROW<...>), 5)} while it
 * validates a view. Such a cast is checked when it is compiled on its own, so the view is shown to
 * Flink with a NULL of the same type in its place.
 */
final class RowCasts {
  private RowCasts() {}

  static Statement hide(Statement statement, SqlCreateView view) {
    if (Trees.walk(view.getQuery()).noneMatch(RowCasts::castsRow)) {
      return statement;
    }
    String columns =
        view.getFieldList().getList().stream()
            .map(SqlText::exact)
            .collect(Collectors.joining(", "));
    String text =
        "CREATE VIEW %s %s AS %s"
            .formatted(
                SqlText.exact(view.getViewName()),
                columns.isEmpty() ? "" : "(" + columns + ")",
                SqlText.exact(Trees.rewrite(view.getQuery(), RowCasts::typedNull)));
    return new Statement(statement.line(), text, view);
  }

  private static Optional<SqlNode> typedNull(SqlNode node) {
    if (!castsRow(node)) {
      return Optional.empty();
    }
    SqlCall cast = (SqlCall) node;
    SqlNode nothing = SqlLiteral.createNull(cast.getParserPosition());
    return Optional.of(
        cast.getOperator().createCall(cast.getParserPosition(), nothing, cast.<SqlNode>operand(1)));
  }

  private static boolean castsRow(SqlNode node) {
    return node.getKind() == SqlKind.CAST && ((SqlCall) node).operand(0).getKind() == SqlKind.ROW;
  }
}
