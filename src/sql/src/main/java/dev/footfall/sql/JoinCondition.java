package dev.footfall.sql;

import dev.footfall.schema.Column;
import dev.footfall.sql.Relation.Output;
import dev.footfall.value.ValueType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;

/**
 * The ON or USING of a join that looks up one row by its key.
 *
 * @param columns those of the joined side, each with the identifier that stands for it
 */
record JoinCondition(Scope left, SqlJoin join, String alias, List<Output> columns) {

  /** Returns the AND terms of the ON, or those that a USING stands for, in a list of their own. */
  List<SqlNode> terms() {
    Relation right = new Relation(columns, List.of(), left.from().branches());
    SqlNode on = join.getCondition();
    if (on == null || on instanceof SqlNodeList) {
      return using().stream()
          .<SqlNode>map(
              name ->
                  SqlStdOperatorTable.EQUALS.createCall(
                      name.getParserPosition(),
                      left.resolve(name),
                      new Scope(alias, right).resolve(name)))
          .collect(Collectors.toCollection(ArrayList::new));
    }
    return new ArrayList<>(Trees.terms(left.with(alias, right).resolve(on)));
  }

  /**
   * Removes the term that equates a column with an expression of the left side, and returns that.
   */
  Optional<SqlNode> takeKey(Output column, List<SqlNode> terms) {
    for (int i = 0; i < terms.size(); i++) {
      List<SqlNode> sides =
          terms.get(i).getKind() == SqlKind.EQUALS ? Trees.operands(terms.get(i)) : List.of();
      for (int side = 0; side < sides.size(); side++) {
        SqlNode other = sides.get(1 - side);
        if (is(sides.get(side), column)
            && Trees.walk(other)
                .noneMatch(node -> columns.stream().anyMatch(its -> is(node, its)))) {
          terms.remove(i);
          return Optional.of(other);
        }
      }
    }
    return Optional.empty();
  }

  /** Returns the columns of both sides. Those of a USING come first, and only once. */
  List<Output> merged(List<Output> right) {
    List<String> common = using().stream().map(SqlNode::toString).toList();
    return Stream.concat(
            common.stream().flatMap(name -> left.from().column(name).stream()),
            Stream.concat(left.from().columns().stream(), right.stream())
                .filter(column -> !common.contains(column.name())))
        .toList();
  }

  /** Returns the error for a value whose type cannot be compared with its key column's. */
  CompileException mismatch(SqlNode where, String value, ValueType type, Column key) {
    return new CompileException(
        where,
        "%s is %s, but the key %s.%s is %s; write CAST(%1$s AS %5$s)"
            .formatted(value, type, alias, key.name(), key.type()));
  }

  private List<SqlNode> using() {
    return join.getCondition() instanceof SqlNodeList names ? names.getList() : List.of();
  }

  private static boolean is(SqlNode node, Output column) {
    return node instanceof SqlIdentifier name && name.toString().equals(column.value().toString());
  }
}
