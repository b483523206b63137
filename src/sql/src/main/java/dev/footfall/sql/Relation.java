package dev.footfall.sql;

import dev.footfall.schema.Column;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.SqlParserPos;

/**
 * A query that has been flattened to a single SELECT over the rows of its branches. Its expressions
 * refer only to the <em>input columns</em>, which each {@link BranchQuery} defines.
 *
 * @param where the AND terms that an event must meet
 * @param keys the GROUP BY expressions; empty if the query does not group
 */
record Relation(
    List<Output> columns, List<SqlNode> where, List<SqlNode> keys, List<BranchQuery> branches) {

  /**
   * A selected column.
   *
   * @param name empty for an expression with no alias
   * @param line the line on which the column got its name
   */
  record Output(String name, SqlNode value, int line) {}

  static Relation of(TableCells table) {
    return of(
        table.table().columns().stream().map(Column::name).toList(),
        List.of(BranchQuery.of(table)));
  }

  static Relation of(List<String> eventColumns, List<BranchQuery> branches) {
    List<Output> columns =
        eventColumns.stream()
            .map(name -> new Output(name, new SqlIdentifier(name, SqlParserPos.ZERO), 0))
            .toList();
    return new Relation(columns, List.of(), List.of(), branches);
  }

  /** Returns an expression's canonical text in each branch. */
  List<String> canonical(SqlNode expression) {
    return branches.stream()
        .map(branch -> branch.cells().canonical(branch.inline(expression)))
        .toList();
  }

  boolean grouped() {
    return !keys.isEmpty();
  }

  Optional<Output> column(String name) {
    return columns.stream().filter(column -> column.name().equals(name)).findFirst();
  }

  /** Applies a column list, as in {@code WITH t (a, b)}. An empty list changes nothing. */
  Relation renamed(List<SqlNode> names) {
    if (names.isEmpty()) {
      return this;
    } else if (names.size() != columns.size()) {
      throw new CompileException(
          names.get(0), names.size() + " names are listed for " + columns.size() + " columns");
    }
    List<Output> renamed =
        IntStream.range(0, names.size())
            .mapToObj(
                i ->
                    new Output(
                        names.get(i).toString(), columns.get(i).value(), Trees.line(names.get(i))))
            .toList();
    return new Relation(renamed, where, keys, branches);
  }
}
