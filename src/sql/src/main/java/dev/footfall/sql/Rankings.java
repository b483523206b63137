package dev.footfall.sql;

import dev.footfall.feature.RowNumbers;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlWindow;
import org.apache.calcite.sql.fun.SqlBetweenOperator;

/** Recognizes {@code ROW_NUMBER() OVER (...)}, and the conditions that bound it. */
final class Rankings {
  static final String USAGE =
      "ROW_NUMBER() OVER (PARTITION BY user_id ORDER BY event_time DESC) AS rn";

  /**
   * An item of the ORDER BY. As in Flink, NULL is less than any value unless the item says
   * otherwise.
   */
  record SortKey(SqlNode value, boolean descending, boolean nullsFirst) {
    static SortKey of(SqlNode item) {
      if (item.getKind() == SqlKind.NULLS_FIRST || item.getKind() == SqlKind.NULLS_LAST) {
        SortKey plain = of(((SqlCall) item).operand(0));
        return new SortKey(
            plain.value(), plain.descending(), item.getKind() == SqlKind.NULLS_FIRST);
      }
      return item.getKind() == SqlKind.DESCENDING
          ? new SortKey(((SqlCall) item).operand(0), true, false)
          : new SortKey(item, false, true);
    }
  }

  /** A condition, split into the row numbers that it allows and its other terms. */
  record Bounded(RowNumbers rows, List<SqlNode> terms) {}

  private Rankings() {}

  static Optional<SqlNode> firstIn(SqlNode expression) {
    return Trees.walk(expression).filter(node -> node.getKind() == SqlKind.OVER).findFirst();
  }

  /** Returns the rows with the ranking that a SELECT list has, if it has one. */
  static Relation apply(SqlSelect select, Scope scope, Relation rows) {
    Optional<SqlNode> misplaced =
        Stream.of(select.getWhere(), select.getHaving())
            .filter(Objects::nonNull)
            .flatMap(clause -> firstIn(clause).stream())
            .findFirst();
    if (misplaced.isPresent()) {
      throw new CompileException(
          misplaced.get(), "select " + USAGE + " in a WITH, and write WHERE rn <= 50 above it");
    }
    List<SqlNode> calls =
        Trees.walk(select.getSelectList()).filter(node -> node.getKind() == SqlKind.OVER).toList();
    if (calls.isEmpty()) {
      return rows;
    } else if (rows.grouped()) {
      throw new CompileException(
          calls.get(0),
          "ROW_NUMBER ranks events, so it stands below every GROUP BY. For the top groups, write MAX_BY(x, total, 10) in an outer GROUP BY");
    } else if (calls.size() > 1 || !rows.perEvent()) {
      throw new CompileException(
          calls.get(calls.size() - 1),
          "a view can have one ROW_NUMBER. For fewer rows, write FILTER (WHERE rn <= 10); for another order, write another view");
    }
    SqlCall over = (SqlCall) scope.resolve(calls.get(0));
    List<SortKey> order = order(over);
    if (order.isEmpty()
        || !order.get(0).descending()
        || !Condition.isEventTime(order.get(0).value())) {
      throw new CompileException(
          calls.get(0),
          "ROW_NUMBER keeps the newest rows, so its ORDER BY starts with event_time DESC. For other orders, use FIRST_N, LARGEST_N or MAX_BY");
    } else if (rows.keyed() && order.get(0).nullsFirst()) {
      throw new CompileException(
          calls.get(0), "a keyed row with no event_time is the oldest; remove NULLS FIRST");
    }
    return rows.rankedBy(over);
  }

  static List<SqlNode> partition(SqlCall over) {
    return over.<SqlWindow>operand(1).getPartitionList().getList();
  }

  static List<SortKey> order(SqlCall over) {
    return over.<SqlWindow>operand(1).getOrderList().getList().stream().map(SortKey::of).toList();
  }

  /** Takes out of a condition the terms that compare the row number with a constant. */
  static Bounded bounds(List<SqlNode> terms) {
    RowNumbers rows = RowNumbers.ALL;
    List<SqlNode> rest = new ArrayList<>();
    for (SqlNode term : terms) {
      Optional<RowNumbers> bound = term instanceof SqlCall call ? bound(call) : Optional.empty();
      rows = rows.within(bound.orElse(RowNumbers.ALL));
      if (bound.isEmpty()) {
        rest.add(term);
      }
    }
    return new Bounded(rows, rest);
  }

  private static Optional<RowNumbers> bound(SqlCall term) {
    List<SqlNode> operands = Trees.operands(term);
    List<Long> numbers =
        operands.stream()
            .filter(operand -> operand instanceof SqlNumericLiteral number && number.isInteger())
            .map(
                number ->
                    ((SqlLiteral) number)
                        .getValueAs(BigDecimal.class)
                        .max(BigDecimal.ZERO)
                        .min(BigDecimal.valueOf(Integer.MAX_VALUE))
                        .longValue())
            .toList();
    if (numbers.isEmpty()
        || numbers.size() != operands.size() - 1
        || operands.stream().noneMatch(operand -> operand.getKind() == SqlKind.OVER)) {
      return Optional.empty();
    }
    boolean rankFirst = operands.get(0).getKind() == SqlKind.OVER;
    long number = numbers.get(0);
    if (term.getOperator() instanceof SqlBetweenOperator between) {
      return rankFirst && !between.isNegated() && between.flag == SqlBetweenOperator.Flag.ASYMMETRIC
          ? Optional.of(new RowNumbers(number, numbers.get(1)))
          : Optional.empty();
    }
    return switch (rankFirst ? term.getKind() : term.getKind().reverse()) {
      case LESS_THAN -> Optional.of(new RowNumbers(1, number - 1));
      case LESS_THAN_OR_EQUAL -> Optional.of(new RowNumbers(1, number));
      case EQUALS -> Optional.of(new RowNumbers(number, number));
      case GREATER_THAN_OR_EQUAL -> Optional.of(new RowNumbers(number, Long.MAX_VALUE));
      case GREATER_THAN -> Optional.of(new RowNumbers(number + 1, Long.MAX_VALUE));
      default -> Optional.empty();
    };
  }
}
