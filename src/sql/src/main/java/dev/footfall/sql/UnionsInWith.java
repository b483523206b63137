package dev.footfall.sql;

import java.util.Optional;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlWithItem;

/**
 * Works around a fault of Flink's, which writes {@code WITH t AS (a UNION ALL b)} without its
 * brackets when it stores a view, and then cannot parse that text. Selecting from the union keeps
 * them.
 */
final class UnionsInWith {
  private UnionsInWith() {}

  static boolean isOne(SqlNode node) {
    return node instanceof SqlWithItem item && item.query.getKind() == SqlKind.UNION;
  }

  static SqlNode wrap(SqlNode query) {
    return Trees.rewrite(
        query,
        node -> {
          if (!isOne(node)) {
            return Optional.empty();
          }
          SqlWithItem item = (SqlWithItem) node;
          SqlSelect all = (SqlSelect) Script.parse("SELECT * FROM t").get(0).tree();
          all.setFrom(wrap(item.query));
          return Optional.of(
              new SqlWithItem(item.getParserPosition(), item.name, item.columnList, all));
        });
  }
}
