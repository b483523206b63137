package dev.footfall.sql;

import dev.footfall.schema.EventTable;
import dev.footfall.time.Bound;
import dev.footfall.time.TimeWindow;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.fun.SqlBetweenOperator;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;

/**
 * A WHERE or FILTER condition, split into the time bounds that form a window and the remaining
 * terms. A term that reads the clock but is not a time bound stays in {@code terms}, and is
 * reported as an error when that is compiled.
 *
 * @param times what each bound compares with the clock
 */
record Condition(
    TimeWindow window, List<SqlNode> bounds, List<SqlNode> times, List<SqlNode> terms) {

  /** Splits a condition on events, in which a bound compares {@code event_time} with the clock. */
  static Condition of(List<SqlNode> terms, ZoneId zone) {
    return of(terms, Condition::isEventTime, zone);
  }

  /**
   * Splits a condition on inner groups, in which a bound compares any expression with the clock.
   */
  static Condition ofGroups(List<SqlNode> terms, ZoneId zone) {
    return of(terms, side -> !Determinism.readsClock(side), zone);
  }

  private static Condition of(List<SqlNode> terms, Predicate<SqlNode> isTime, ZoneId zone) {
    List<Bound> lower = new ArrayList<>();
    List<Bound> upper = new ArrayList<>();
    List<SqlNode> bounds = new ArrayList<>();
    List<SqlNode> times = new ArrayList<>();
    List<SqlNode> rest = new ArrayList<>();
    for (SqlNode term : terms.stream().flatMap(Condition::splitBetween).toList()) {
      if (!isBound(term, isTime)) {
        rest.add(term);
        continue;
      }
      bounds.add(term);
      SqlCall comparison = (SqlCall) term;
      boolean timeFirst = isTime.test(comparison.operand(0));
      times.add(comparison.operand(timeFirst ? 0 : 1));
      SqlKind kind = timeFirst ? term.getKind() : term.getKind().reverse();
      boolean after = kind == SqlKind.GREATER_THAN || kind == SqlKind.LESS_THAN_OR_EQUAL;
      boolean isLower = kind == SqlKind.GREATER_THAN || kind == SqlKind.GREATER_THAN_OR_EQUAL;
      (isLower ? lower : upper)
          .add(TimeBounds.bound(comparison.operand(timeFirst ? 1 : 0), after, zone));
    }
    return new Condition(new TimeWindow(lower, upper), bounds, times, rest);
  }

  static boolean isEventTime(SqlNode node) {
    return node instanceof SqlIdentifier name && name.toString().equals(EventTable.EVENT_TIME);
  }

  /** Returns the window of only the bound at this index. */
  TimeWindow windowOf(int bound, ZoneId zone) {
    return ofGroups(List.of(bounds.get(bound)), zone).window();
  }

  private static boolean isBound(SqlNode term, Predicate<SqlNode> isTime) {
    return switch (term.getKind()) {
      case GREATER_THAN, GREATER_THAN_OR_EQUAL, LESS_THAN, LESS_THAN_OR_EQUAL ->
          ((SqlCall) term).getOperandList().stream().anyMatch(isTime)
              && Determinism.readsClock(term);
      default -> false;
    };
  }

  private static Stream<SqlNode> splitBetween(SqlNode term) {
    if (term instanceof SqlCall call
        && call.getOperator() instanceof SqlBetweenOperator between
        && !between.isNegated()
        && between.flag == SqlBetweenOperator.Flag.ASYMMETRIC
        && Determinism.readsClock(term)) {
      List<SqlNode> parts = call.getOperandList();
      return Stream.of(
          SqlStdOperatorTable.GREATER_THAN_OR_EQUAL.createCall(
              call.getParserPosition(), parts.get(0), parts.get(1)),
          SqlStdOperatorTable.LESS_THAN_OR_EQUAL.createCall(
              call.getParserPosition(), parts.get(0), parts.get(2)));
    }
    return Stream.of(term);
  }
}
