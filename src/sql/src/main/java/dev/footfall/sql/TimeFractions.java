package dev.footfall.sql;

import java.util.regex.Pattern;
import org.apache.calcite.sql.SqlNode;
import org.apache.flink.sql.parser.ddl.SqlCreateTable;
import org.apache.flink.sql.parser.ddl.SqlTableColumn.SqlRegularColumn;

/** Warns about a column declared as TIME(3), which Flink 1.20 makes a TIME(0) (FLINK-17224). */
final class TimeFractions {
  private static final Pattern FRACTIONAL = Pattern.compile("\\bTIME\\([1-9]\\)");

  private TimeFractions() {}

  static void warn(SqlCreateTable table, Warnings warnings) {
    for (SqlNode node : table.getColumnList().getList()) {
      if (node instanceof SqlRegularColumn column
          && FRACTIONAL.matcher(SqlText.exact(column.getType())).find()) {
        warnings.add(
            column.getName(),
            "a TIME in the column %s keeps only whole seconds, because Flink ignores its precision; write TIME, or STRING to keep the fraction"
                .formatted(column.getName()));
      }
    }
  }
}
