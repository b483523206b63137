package dev.footfall.sql;

import org.apache.calcite.avatica.util.Casing;
import org.apache.calcite.sql.SqlDialect;
import org.apache.calcite.sql.SqlNode;
import org.jspecify.annotations.Nullable;

/** Writes trees, names and texts as Flink SQL. */
final class SqlText {
  private static final SqlDialect FLINK =
      new SqlDialect(
          SqlDialect.EMPTY_CONTEXT
              .withIdentifierQuoteString("`")
              .withIdentifierEscapedQuoteString("``")
              .withUnquotedCasing(Casing.UNCHANGED)) {
        // Calcite would escape text beyond ASCII, which gives the literal another character set.
        @Override
        public void quoteStringLiteral(StringBuilder out, @Nullable String charset, String text) {
          out.append(literal(text));
        }
      };

  private SqlText() {}

  /** For Flink: every name is quoted. */
  static String exact(SqlNode node) {
    return write(node, true);
  }

  /** For people: names are quoted only where the user quoted them. */
  static String readable(SqlNode node) {
    return write(node, false);
  }

  static String name(String name) {
    return "`" + name.replace("`", "``") + "`";
  }

  static String literal(String text) {
    return "'" + text.replace("'", "''") + "'";
  }

  private static String write(SqlNode node, boolean quoted) {
    return PlainNumber.throughout(node)
        .toSqlString(
            config ->
                config
                    .withDialect(FLINK)
                    .withQuoteAllIdentifiers(quoted)
                    .withAlwaysUseParentheses(false)
                    .withClauseStartsLine(false)
                    .withIndentation(0))
        .getSql();
  }
}
