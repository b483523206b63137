package dev.footfall.sql;

import dev.footfall.schema.Column;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.Expression;
import dev.footfall.sql.Relation.Output;
import dev.footfall.value.ValueType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.apache.calcite.sql.JoinType;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSnapshot;
import org.apache.calcite.sql.fun.SqlCase;
import org.apache.calcite.sql.parser.SqlParserPos;

/**
 * Flattens a join to a keyed table as of the event's time. The table's columns become input
 * columns, which each branch reads from its own {@link JoinedCells}.
 */
final class AsOfJoin {
  static final String USAGE =
      "LEFT JOIN product FOR SYSTEM_TIME AS OF e.event_time AS p ON p.product_id = e.product_id";

  private final Scope left;
  private final SqlJoin join;
  private final TableCells keyed;
  private final String alias;

  /** The keyed table's columns in order, each with the input column that stands for it. */
  private final List<Output> columns = new ArrayList<>();

  private final JoinCondition condition;

  /**
   * Checks the form of the join.
   *
   * @param tables finds a declared table by its name
   */
  AsOfJoin(Scope left, SqlJoin join, Function<SqlNode, Optional<Relation>> tables) {
    this.left = left;
    this.join = join;
    List<SqlNode> aliases = Unnests.aliased(join.getRight());
    SqlSnapshot snapshot = snapshot(aliases.get(0));
    Relation table =
        tables
            .apply(snapshot.getTableRef())
            .filter(Relation::keyed)
            .orElseThrow(() -> notKeyed(snapshot.getTableRef()));
    checkLeft(snapshot.getPeriod());
    keyed = table.branches().get(0).source();
    alias = aliases.size() < 2 ? keyed.table().name() : aliases.get(1).toString();
    SqlParserPos at = join.getRight().getParserPosition().withQuoting(false);
    for (Output column : table.renamed(aliases.stream().skip(2).toList()).columns()) {
      SqlNode input = new SqlIdentifier(unusedInput(alias + "." + column.name()), at);
      columns.add(new Output(column.name(), input, at.getLineNum()));
    }
    condition = new JoinCondition(left, join, alias, columns);
  }

  /** Returns a query with plain joins in place of these, which is all that Flink validates. */
  static SqlNode withoutTimes(SqlNode query) {
    return Trees.rewrite(
        query,
        node ->
            withoutLateral(node) instanceof SqlSnapshot snapshot
                ? Optional.of(snapshot.getTableRef())
                : Optional.empty());
  }

  /** Returns the scope of the join. */
  Scope flatten() {
    checkOn();
    List<SqlNode> terms = condition.terms();
    List<SqlNode> keys = new ArrayList<>();
    for (String column : keyed.table().primaryKey()) {
      Output key = columns.get(keyed.table().indexOf(column));
      keys.add(condition.takeKey(key, terms).orElseThrow(() -> partial(key)));
    }
    boolean outer = join.getJoinType() == JoinType.LEFT;
    List<BranchQuery> branches =
        left.from().branches().stream().map(branch -> joined(branch, keys, outer)).toList();
    Optional<SqlNode> further = Trees.and(terms).filter(unused -> outer);
    if (further.filter(Determinism::readsClock).isPresent()) {
      throw new CompileException(
          further.get(),
          "what an event joins cannot change with the clock; move the time bound from the ON to a FILTER or the WHERE");
    }
    List<Output> shown =
        columns.stream()
            .map(column -> further.map(when -> only(when, column)).orElse(column))
            .toList();
    Scope both = left.with(alias, new Relation(shown, List.of(), branches));
    return new Scope(
        both.parts(),
        both.from().filtered(outer ? List.of() : terms).selecting(condition.merged(shown)));
  }

  private SqlSnapshot snapshot(SqlNode right) {
    if (!(withoutLateral(right) instanceof SqlSnapshot snapshot)) {
      throw new CompileException(
          right,
          "a JOIN looks up a keyed table as of each event's time, as in "
              + USAGE
              + ", or is with UNNEST. To read several tables, write a UNION ALL");
    } else if (join.isNatural()
        || join.getCondition() == null
        || (join.getJoinType() != JoinType.INNER && join.getJoinType() != JoinType.LEFT)) {
      throw new CompileException(
          right, "write JOIN or LEFT JOIN, with the primary key in its ON, as in " + USAGE);
    }
    return snapshot;
  }

  private static SqlNode withoutLateral(SqlNode node) {
    return node.getKind() == SqlKind.LATERAL ? ((SqlCall) node).operand(0) : node;
  }

  private static CompileException notKeyed(SqlNode written) {
    return new CompileException(
        written,
        "%s is not a keyed table. Join a table that has a PRIMARY KEY, by its own name, and put any condition on its rows in the ON"
            .formatted(SqlText.readable(written)));
  }

  private void checkLeft(SqlNode period) {
    Relation from = left.from();
    SqlNode right = join.getRight();
    if (!from.perEvent()) {
      throw new CompileException(
          right,
          "a JOIN adds columns to an event, so it stands below the GROUP BY and any ROW_NUMBER. Join the events in a WITH, and group its rows");
    } else if (from.keyed()) {
      throw new CompileException(
          right,
          "a JOIN starts from events, and the rows of a keyed table change. Join each keyed table to an event table, or add the columns upstream; in a UNION ALL, join only the parts that read events");
    } else if (from.branches().stream().anyMatch(branch -> !branch.unnests().isEmpty())) {
      throw new CompileException(
          right,
          "a JOIN looks up one row for each event, so it stands before any UNNEST. To join each element, make it an event with the option 'events-in'");
    } else if (!Condition.isEventTime(left.resolve(period))) {
      throw new CompileException(
          period,
          "a JOIN sees the table as of the event's time; write FOR SYSTEM_TIME AS OF e.event_time, where e names the events");
    }
  }

  private String unusedInput(String wanted) {
    return left.from().branches().stream().anyMatch(branch -> branch.hasInput(wanted))
        ? unusedInput(wanted + "$")
        : wanted;
  }

  private void checkOn() {
    SqlNode on = Objects.requireNonNull(join.getCondition());
    Unsupported.checkNoSubquery(on);
    if (Aggregates.firstIn(on).isPresent() || Rankings.firstIn(on).isPresent()) {
      throw new CompileException(
          on, "an ON sees one event at a time, so it cannot hold an aggregate or a row number");
    }
  }

  private CompileException partial(Output missing) {
    return new CompileException(
        join.getRight(),
        "the ON must equate the whole primary key of %s, (%s), with expressions of the event; add AND %s.%s = ..., with that column alone on its side"
            .formatted(
                keyed.table().name(),
                String.join(", ", keyed.table().primaryKey()),
                alias,
                missing.name()));
  }

  private BranchQuery joined(BranchQuery branch, List<SqlNode> keyNodes, boolean outer) {
    List<Expression> keys = new ArrayList<>();
    for (EventTable.Field column : keyed.table().keyFields()) {
      keys.add(key(branch, keyNodes.get(keys.size()), column));
    }
    JoinedCells.Cells cells = branch.source().joins().of(keyed, keys);
    Map<String, SqlNode> inputs = new HashMap<>();
    for (int i = 0; i < columns.size(); i++) {
      SqlNode input = columns.get(i).value();
      inputs.put(
          input.toString(), new SqlIdentifier(cells.columns().get(i), input.getParserPosition()));
    }
    return branch.with(
        inputs, outer ? List.of() : List.of(new SqlIdentifier(cells.matched(), SqlParserPos.ZERO)));
  }

  private Expression key(BranchQuery branch, SqlNode written, EventTable.Field column) {
    Expression value = branch.cells().compile(branch.inline(written));
    ValueType type = column.type();
    if (type.numeric() && value.type().numeric()) {
      return type.integral() && value.type().integral() ? value : new NumericKey(value, type);
    } else if (type.kind() != value.type().kind()) {
      throw condition.mismatch(
          written,
          SqlText.readable(written),
          branch.typeOf(written),
          new Column(column.name(), type));
    }
    return value;
  }

  /** A LEFT JOIN gives NULLs for a row that fails the rest of its ON. */
  private static Output only(SqlNode when, Output column) {
    SqlParserPos at = column.value().getParserPosition();
    SqlNode value =
        new SqlCase(
            at,
            null,
            SqlNodeList.of(when),
            SqlNodeList.of(column.value()),
            SqlLiteral.createNull(at));
    return new Output(column.name(), value, column.line());
  }
}
