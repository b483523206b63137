package dev.footfall.sql;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.calcite.sql.SqlNode;

/**
 * A query over a request table, or the FROM clause of one, flattened to expressions over the
 * table's cells.
 */
record RequestQuery(RequestCells cells, Scope scope) {

  static RequestQuery of(RequestCells cells, List<Relation.Output> columns) {
    return new RequestQuery(cells, new Scope("", new Relation(columns, List.of(), List.of())));
  }

  List<Relation.Output> columns() {
    return scope.from().columns();
  }

  RequestQuery as(String alias) {
    return new RequestQuery(cells, new Scope(alias, scope.from()));
  }

  /** Applies a column list, which may be empty, and refuses two columns of one name. */
  RequestQuery named(List<SqlNode> names) {
    List<Relation.Output> columns = scope.from().renamed(names).columns();
    Set<String> seen = new HashSet<>();
    for (Relation.Output column : columns) {
      if (!column.name().isEmpty() && !seen.add(column.name())) {
        throw new CompileException(
            column.line(),
            "two columns are named '%s'; rename one with AS, or list the columns in place of *"
                .formatted(column.name()));
      }
    }
    return of(cells, columns);
  }
}
