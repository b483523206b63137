package dev.footfall.sql;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.calcite.sql.SqlFunctionCategory;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlUnresolvedFunction;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;

/**
 * Resolves the column names in a SELECT against its FROM clause. A name may be qualified with the
 * alias of that clause.
 */
record Scope(String alias, Relation from) {

  /** Returns the expression with each column replaced by its definition over the event table. */
  SqlNode resolve(SqlNode expression) {
    SqlNode resolved =
        Trees.rewrite(
            expression,
            node ->
                node instanceof SqlIdentifier name && !name.isStar()
                    ? Optional.of(lookUp(name))
                    : Optional.empty());
    ExpressionSize.checkInlined(resolved, Trees.line(expression));
    return resolved;
  }

  private SqlNode lookUp(SqlIdentifier name) {
    SqlParserPos position = name.getParserPosition();
    List<String> path = withoutAlias(name.names);
    Optional<Relation.Output> column = from.column(path.get(0));
    if (column.isEmpty()) {
      return bareFunction(name).orElseThrow(() -> unknown(name));
    }
    SqlNode value = column.get().value();
    if (value instanceof SqlIdentifier eventColumn) {
      value = new SqlIdentifier(eventColumn.getSimple(), position);
    }
    for (String field : path.subList(1, path.size())) {
      value =
          SqlStdOperatorTable.DOT.createCall(position, value, new SqlIdentifier(field, position));
    }
    return value;
  }

  private List<String> withoutAlias(List<String> path) {
    int at = path.indexOf(alias);
    // Only a catalog and a database can precede the alias. After a column, the same name is a
    // field of that column.
    boolean leads = at == 0 || (at > 0 && from.column(path.get(0)).isEmpty());
    boolean qualified = leads && at + 1 < path.size() && from.column(path.get(at + 1)).isPresent();
    return qualified ? path.subList(at + 1, path.size()) : path;
  }

  /** Recognizes a function that has no brackets, which the parser reads as an identifier. */
  private static Optional<SqlNode> bareFunction(SqlIdentifier name) {
    String word = name.toString().toUpperCase(Locale.ROOT);
    if (!Determinism.CLOCK_KEYWORDS.contains(word) && !word.equals("PI")) {
      return Optional.empty();
    }
    return Optional.of(
        new SqlUnresolvedFunction(name, null, null, null, null, SqlFunctionCategory.SYSTEM)
            .createCall(name.getParserPosition()));
  }

  private CompileException unknown(SqlIdentifier name) {
    String columns =
        from.columns().stream().map(Relation.Output::name).collect(Collectors.joining(", "));
    return new CompileException(
        name,
        ("there is no column '%s'; there are %s. Letter case matters, and an alias is known only"
                + " outside its own SELECT, so put that SELECT in a WITH to use one")
            .formatted(name, columns));
  }
}
