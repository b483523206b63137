package dev.footfall.sql;

import org.apache.calcite.avatica.util.Casing;
import org.apache.calcite.sql.SqlDialect;
import org.apache.calcite.sql.SqlNode;
import org.jspecify.annotations.Nullable;

/** Writes parse trees, identifiers and string literals as Flink SQL. */
final class SqlText {
  private static final SqlDialect FLINK =
      new SqlDialect(
          SqlDialect.EMPTY_CONTEXT
              .withIdentifierQuoteString("`")
              .withIdentifierEscapedQuoteString("``")
              .withUnquotedCasing(Casing.UNCHANGED)) {
        // Calcite would escape non-ASCII text, which gives the literal another character set.
        @Override
        public void quoteStringLiteral(StringBuilder out, @Nullable String charset, String text) {
          out.append(literal(text));
        }
      };

  private SqlText() {}

  /** Writes a tree for Flink to parse again, with every identifier quoted. */
  static String exact(SqlNode node) {
    return write(node, true);
  }

  /** Writes a tree for people to read, with identifiers quoted only where the user quoted them. */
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
