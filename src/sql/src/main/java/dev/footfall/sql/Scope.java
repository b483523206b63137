package dev.footfall.sql;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlFunctionCategory;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlUnresolvedFunction;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;

/**
 * Resolves the column names in a SELECT against its FROM clause. A name may be qualified with the
 * alias of a part of that clause.
 *
 * @param parts the columns of each part, by its alias
 */
record Scope(Map<String, List<Relation.Output>> parts, Relation from) {
  Scope(String alias, Relation from) {
    this(Map.of(alias, from.columns()), from);
  }

  /** Returns the scope with a joined part, whose branches replace the present ones. */
  Scope with(String alias, Relation joined) {
    Map<String, List<Relation.Output>> all = new HashMap<>(parts);
    all.put(alias, joined.columns());
    return new Scope(
        all,
        new Relation(
            Stream.concat(from.columns().stream(), joined.columns().stream()).toList(),
            from.where(),
            joined.branches()));
  }

  /** Returns the columns that {@code *} or {@code alias.*} stands for. */
  List<Relation.Output> expand(SqlIdentifier star) {
    return star.names.size() < 2
        ? from.columns()
        : parts.getOrDefault(star.names.get(star.names.size() - 2), from.columns());
  }

  /** Returns the expression with each column replaced by its definition over the input columns. */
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
    int start = afterAlias(name.names);
    if (start == 0) {
      refuseAmbiguous(name);
    }
    List<String> path = name.names.subList(start, name.names.size());
    Optional<Relation.Output> column =
        start == 0 ? from.column(path.get(0)) : column(name.names.get(start - 1), path.get(0));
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

  private void refuseAmbiguous(SqlIdentifier name) {
    String column = name.names.get(0);
    List<String> choices =
        parts.keySet().stream()
            .filter(alias -> column(alias, column).isPresent())
            .sorted()
            .map(alias -> alias.isEmpty() ? "an alias for the subquery" : alias + "." + column)
            .toList();
    if (choices.size() > 1
        && from.columns().stream().filter(it -> it.name().equals(column)).count() > 1) {
      throw new CompileException(
          name,
          "the column '%s' is ambiguous; write %s".formatted(column, String.join(" or ", choices)));
    }
  }

  /** Returns where the column's name is in a path, which is 0 unless the path has an alias. */
  private int afterAlias(List<String> path) {
    // Only a catalog and a database can precede the alias. After a column, the same name is a field
    // of that column.
    int last = from.column(path.get(0)).isEmpty() ? path.size() - 2 : Math.min(0, path.size() - 2);
    return IntStream.rangeClosed(0, last)
            .filter(at -> column(path.get(at), path.get(at + 1)).isPresent())
            .findFirst()
            .orElse(-1)
        + 1;
  }

  private Optional<Relation.Output> column(String alias, String name) {
    return parts.getOrDefault(alias, List.of()).stream()
        .filter(column -> column.name().equals(name))
        .findFirst();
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
