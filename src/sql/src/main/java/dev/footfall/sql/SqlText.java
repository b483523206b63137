package dev.footfall.sql;

import java.util.List;
import java.util.Optional;
import org.apache.calcite.avatica.util.Casing;
import org.apache.calcite.sql.SqlDialect;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.SqlParserPos;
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

  /** What people are shown in place of a ROW_NUMBER that has been inlined. */
  static final String ROW_NUMBER = "rn";

  private SqlText() {}

  /** Writes a tree for Flink to parse again, with every identifier quoted. */
  static String exact(SqlNode node) {
    return write(node, true);
  }

  /** Writes a tree for people to read, with identifiers quoted only where the user quoted them. */
  static String readable(SqlNode node) {
    return writtenOut(
        Rankings.firstIn(node).isEmpty()
            ? node
            : Trees.rewrite(
                node,
                part ->
                    part.getKind() == SqlKind.OVER
                        ? Optional.of(new SqlIdentifier(ROW_NUMBER, SqlParserPos.ZERO))
                        : Optional.empty()));
  }

  /** Writes the distinct items of a list for people to read. */
  static String listed(List<SqlNode> items) {
    return String.join(", ", items.stream().map(SqlText::readable).distinct().toList());
  }

  /** Like {@link #readable}, but writes a ROW_NUMBER out. */
  static String writtenOut(SqlNode node) {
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
