package dev.footfall.sql;

import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlSnapshot;
import org.apache.flink.sql.parser.ddl.SqlCreateView;

/**
 * Works around a fault of Flink 1.20, which loses the type of the ROW in {@code LAST_N(CAST(ROW(a,
 * b) AS ROW<...>), 5)} while it validates a view. Flink is given the view with a NULL of the same
 * type instead. The cast is still checked when it is compiled on its own.
 */
final class RowCasts {
  private RowCasts() {}

  static Statement hide(Statement statement, SqlCreateView view) {
    if (Trees.walk(view.getQuery())
        .noneMatch(
            node -> castsRow(node) || UnionsInWith.isOne(node) || node instanceof SqlSnapshot)) {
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
                SqlText.exact(
                    UnionsInWith.wrap(
                        Trees.rewrite(
                            AsOfJoin.withoutTimes(view.getQuery()), RowCasts::typedNull))));
    return new Statement(statement.line(), text, view, false);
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
