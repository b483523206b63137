package dev.footfall.sql;

import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.calcite.sql.SqlCall;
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

  /**
   * Checks the types in an expression over the columns. An error has the line of the innermost call
   * that causes it, as written: once a column is inlined, the call starts where that is defined.
   */
  void validate(SqlNode written) {
    Optional<String> error = errorIn(written);
    if (error.isPresent()) {
      throw new CompileException(innermost(written, error.get()), error.get());
    }
  }

  private SqlNode innermost(SqlNode failing, String message) {
    // The message must match, because some operands, such as a named argument, are not values.
    return Trees.operands(failing).stream()
        .filter(operand -> errorIn(operand).equals(Optional.of(message)))
        .findFirst()
        .map(operand -> innermost(operand, message))
        .orElse(failing);
  }

  private Optional<String> errorIn(SqlNode written) {
    try {
      if (written instanceof SqlCall) {
        cells.validate(scope.resolve(written));
      }
      return Optional.empty();
    } catch (FlinkCompileException invalid) {
      return Optional.ofNullable(invalid.getMessage());
    }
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
