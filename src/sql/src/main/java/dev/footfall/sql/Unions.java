package dev.footfall.sql;

import static java.util.stream.Collectors.joining;

import dev.footfall.schema.EventTable;
import dev.footfall.time.TimeWindow;
import dev.footfall.value.ValueType;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.parser.SqlParserPos;

/** Flattens a UNION ALL into one relation, whose input columns are the union's columns. */
record Unions(Planner planner, ZoneId zone) {
  Relation combine(SqlCall union, List<Relation> operands) {
    List<Relation.Output> first = operands.get(0).columns();
    for (int i = 0; i < operands.size(); i++) {
      check(operands.get(i), first.size(), union.operand(i));
    }
    List<String> inputs = inputNames(operands);
    List<ValueType> types =
        IntStream.range(0, first.size()).mapToObj(column -> commonType(operands, column)).toList();
    List<BranchQuery> branches = new ArrayList<>();
    for (Relation operand : operands) {
      operand.branches().forEach(branch -> branches.add(lift(operand, branch, inputs, types)));
    }
    List<Relation.Output> outputs = new ArrayList<>();
    for (Relation.Output column : first) {
      outputs.add(
          new Relation.Output(
              column.name(),
              new SqlIdentifier(inputs.get(outputs.size()), SqlParserPos.ZERO),
              column.line()));
    }
    return new Relation(outputs, sharedBounds(union, operands), branches);
  }

  private static void check(Relation operand, int width, SqlNode query) {
    if (!operand.perEvent()) {
      throw new CompileException(
          query,
          "this part of the UNION ALL has a GROUP BY or a ROW_NUMBER. Put the UNION ALL of the events in a WITH, and group or rank its rows");
    } else if (operand.columns().size() != width) {
      throw new CompileException(
          query,
          "this part of the UNION ALL has %d columns, and the first has %d"
              .formatted(operand.columns().size(), width));
    }
  }

  /**
   * Only a column that is the event time in every branch is called event_time, and can have time
   * bounds.
   */
  private static List<String> inputNames(List<Relation> operands) {
    List<String> names = new ArrayList<>();
    for (Relation.Output column : operands.get(0).columns()) {
      int index = names.size();
      boolean isTime =
          operands.stream()
              .allMatch(operand -> Condition.isEventTime(operand.columns().get(index).value()));
      boolean usable =
          !column.name().isEmpty()
              && !column.name().equals(EventTable.EVENT_TIME)
              && !names.contains(column.name());
      names.add(
          isTime ? EventTable.EVENT_TIME : usable ? column.name() : column.name() + "$" + index);
    }
    return names;
  }

  private ValueType commonType(List<Relation> operands, int column) {
    Set<ValueType> types = new LinkedHashSet<>();
    Relation.Output last = operands.get(operands.size() - 1).columns().get(column);
    for (Relation operand : operands) {
      Relation.Output output = operand.columns().get(column);
      if (SqlUtil.isNullLiteral(output.value(), false)) {
        throw new CompileException(
            output.line(), "NULL needs a type here, as in CAST(NULL AS STRING)");
      }
      operand.branches().forEach(branch -> types.add(branch.typeOf(output.value())));
    }
    return planner
        .commonType(types)
        .orElseThrow(
            () ->
                new CompileException(
                    last.line(),
                    "column %d of the UNION ALL, %s, is %s. CAST its parts to one type"
                        .formatted(
                            column + 1,
                            operands.get(0).columns().get(column).name(),
                            types.stream().map(ValueType::toString).collect(joining(" and ")))));
  }

  private BranchQuery lift(
      Relation operand, BranchQuery branch, List<String> inputs, List<ValueType> types) {
    Map<String, SqlNode> columns = new HashMap<>();
    for (int i = 0; i < inputs.size(); i++) {
      SqlNode value = operand.columns().get(i).value();
      columns.put(
          inputs.get(i),
          branch.typeOf(value).equals(types.get(i))
              ? branch.inline(value)
              : Trees.cast(branch.inline(value), types.get(i)));
    }
    List<SqlNode> where = new ArrayList<>(branch.where());
    Condition.of(operand.where(), zone).terms().forEach(term -> where.add(branch.inline(term)));
    return new BranchQuery(branch.source(), columns, where, branch.unnests());
  }

  /**
   * Returns the time bounds in the parts' WHERE clauses. They must agree, because a measure has one
   * window.
   */
  private List<SqlNode> sharedBounds(SqlCall union, List<Relation> operands) {
    Relation strictest =
        operands.stream().filter(Relation::keyed).findFirst().orElse(operands.get(0));
    Condition shared = Condition.of(strictest.where(), zone);
    for (Relation operand : operands) {
      UnaryOperator<TimeWindow> effective =
          operand.keyed() ? UnaryOperator.identity() : TimeWindow::forEvents;
      if (!effective
          .apply(Condition.of(operand.where(), zone).window())
          .canonical()
          .equals(effective.apply(shared.window()).canonical())) {
        throw new CompileException(
            union.<SqlNode>operand(operands.size() - 1),
            "the parts of this UNION ALL have different time bounds. Give each part a column that names it, and move the bounds to the aggregates' FILTERs");
      }
    }
    return shared.bounds();
  }
}
