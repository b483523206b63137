package dev.footfall.sql;

import dev.footfall.value.ValueType;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.sql.JoinType;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlUnnestOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;

/** Flattens a join with UNNEST. */
final class Unnests {
  private Unnests() {}

  static boolean isOne(SqlJoin join) {
    return aliased(join.getRight()).get(0) instanceof SqlCall call
        && call.getOperator() instanceof SqlUnnestOperator;
  }

  /**
   * Returns a part of a FROM clause, followed by its alias and its columns' names if it has them.
   */
  static List<SqlNode> aliased(SqlNode part) {
    return part.getKind() == SqlKind.AS ? ((SqlCall) part).getOperandList() : List.of(part);
  }

  /** Returns the scope of a join, given that of its left side. */
  static Scope join(Scope left, SqlJoin join) {
    SqlNode right = join.getRight();
    List<SqlNode> aliases = aliased(right);
    SqlNode collection = left.resolve(collectionOf((SqlCall) aliases.get(0), join));
    Relation from = left.from();
    if (!from.perEvent()) {
      throw new CompileException(
          right,
          "UNNEST reads an array of an event, so it stands below the GROUP BY and any ROW_NUMBER");
    } else if (aliases.size() < 2) {
      throw new CompileException(right, "give the UNNEST a name, as in UNNEST(items) AS item");
    }
    String alias = aliases.get(1).toString();
    ValueType element = elementType(from.branches().get(0).typeOf(collection), collection);
    String input = alias;
    while (from.branches().get(0).hasInput(input)) {
      input += "$";
    }
    List<BranchQuery> branches = new ArrayList<>();
    for (BranchQuery branch : from.branches()) {
      branches.add(
          branch.unnesting(collection, input, element, join.getJoinType() == JoinType.LEFT));
    }
    Relation elements =
        new Relation(
            outputs(alias, new SqlIdentifier(input, right.getParserPosition()), element),
            List.of(),
            branches);
    return left.with(alias, elements.renamed(aliases.subList(2, aliases.size())));
  }

  private static SqlNode collectionOf(SqlCall call, SqlJoin join) {
    SqlUnnestOperator operator = (SqlUnnestOperator) call.getOperator();
    SqlNode condition = join.getCondition();
    boolean always =
        condition == null
            || (condition instanceof SqlLiteral literal && Boolean.TRUE.equals(literal.getValue()));
    if (!always
        || join.isNatural()
        || join.getJoinType() == JoinType.RIGHT
        || join.getJoinType() == JoinType.FULL) {
      throw new CompileException(
          call,
          "write CROSS JOIN UNNEST(...), or LEFT JOIN UNNEST(...) AS name ON TRUE, and put any condition in the WHERE");
    } else if (operator.withOrdinality || call.operandCount() != 1) {
      throw new CompileException(
          call, "UNNEST takes one array or map, and no WITH ORDINALITY, as in Flink");
    }
    Unsupported.checkNoSubquery(call.operand(0));
    return call.operand(0);
  }

  private static ValueType elementType(ValueType collection, SqlNode expression) {
    return switch (collection.kind()) {
      case ARRAY -> collection.child(0);
      case MAP -> ValueType.row(List.of("KEY", "VALUE"), collection.children());
      default ->
          throw new CompileException(
              expression,
              "UNNEST needs an ARRAY or a MAP, but %s is %s"
                  .formatted(SqlText.readable(expression), collection));
    };
  }

  /**
   * A ROW gives a column for each field, and any other element gives one column with the join's
   * name.
   */
  private static List<Relation.Output> outputs(
      String alias, SqlIdentifier element, ValueType type) {
    SqlParserPos at = element.getParserPosition();
    if (type.kind() != ValueType.Kind.ROW) {
      return List.of(new Relation.Output(alias, element, at.getLineNum()));
    }
    return type.names().stream()
        .map(
            field ->
                new Relation.Output(
                    field,
                    SqlStdOperatorTable.DOT.createCall(at, element, new SqlIdentifier(field, at)),
                    at.getLineNum()))
        .toList();
  }
}
