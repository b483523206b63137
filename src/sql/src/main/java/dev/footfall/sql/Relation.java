package dev.footfall.sql;

import dev.footfall.schema.Column;
import dev.footfall.schema.EventTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.jspecify.annotations.Nullable;

/**
 * A query that has been flattened to a single SELECT over the rows of its branches. Its expressions
 * refer only to the <em>input columns</em>, which each {@link BranchQuery} defines.
 *
 * @param where the AND terms that an event must meet
 * @param ranking the ROW_NUMBER below the groupings, if there is one
 * @param groupings innermost first. A grouping's aggregates stand inside those of the next one, as
 *     in {@code MAX(SUM(amount))}.
 */
record Relation(
    List<Output> columns,
    List<SqlNode> where,
    @Nullable Ranking ranking,
    List<Grouping> groupings,
    List<BranchQuery> branches) {
  /**
   * A GROUP BY.
   *
   * @param having the AND terms of its HAVING, and of any WHERE before the next grouping
   * @param time the column named {@code event_time} among the rows that it groups, if they have one
   */
  record Grouping(List<SqlNode> keys, List<SqlNode> having, Optional<SqlNode> time) {}

  /** A ROW_NUMBER, and the AND terms of any WHERE between it and the first grouping. */
  record Ranking(SqlCall over, List<SqlNode> where) {}

  /** Creates a relation that neither ranks nor groups. */
  Relation(List<Output> columns, List<SqlNode> where, List<BranchQuery> branches) {
    this(columns, where, null, List.of(), branches);
  }

  /**
   * A selected column.
   *
   * @param name empty for an expression with no alias
   * @param line the line on which the column got its name
   */
  record Output(String name, SqlNode value, int line) {}

  static Relation of(TableCells table) {
    EventTable declared = table.table();
    List<Output> columns = new ArrayList<>();
    for (Column column : declared.columns()) {
      // Time bounds and rankings know a row's time by this name, even if it is the version time.
      String input =
          columns.size() == declared.timeColumn() ? EventTable.EVENT_TIME : column.name();
      columns.add(new Output(column.name(), new SqlIdentifier(input, SqlParserPos.ZERO), 0));
    }
    return new Relation(columns, List.of(), List.of(BranchQuery.of(table)));
  }

  static Relation of(List<String> eventColumns, List<BranchQuery> branches) {
    List<Output> columns =
        eventColumns.stream()
            .map(name -> new Output(name, new SqlIdentifier(name, SqlParserPos.ZERO), 0))
            .toList();
    return new Relation(columns, List.of(), branches);
  }

  /** Returns an expression's canonical text in each branch. */
  List<String> canonical(SqlNode expression) {
    return branches.stream()
        .map(branch -> branch.cells().canonical(branch.inline(expression)))
        .toList();
  }

  /** Whether some rows come from a keyed table. */
  boolean keyed() {
    return branches.stream().anyMatch(BranchQuery::keyed);
  }

  boolean grouped() {
    return !groupings.isEmpty();
  }

  /** Whether each row comes from one event, whatever the other events are. */
  boolean perEvent() {
    return !grouped() && ranking == null;
  }

  Grouping lastGrouping() {
    return groupings.get(groupings.size() - 1);
  }

  Relation selecting(List<Output> others) {
    return new Relation(others, where, ranking, groupings, branches);
  }

  /** Returns the relation with more AND terms, which apply after its last step. */
  Relation filtered(List<SqlNode> terms) {
    if (grouped()) {
      Grouping last = lastGrouping();
      List<Grouping> all = new ArrayList<>(groupings);
      all.set(all.size() - 1, new Grouping(last.keys(), concat(last.having(), terms), last.time()));
      return new Relation(columns, where, ranking, all, branches);
    }
    return ranking == null
        ? new Relation(columns, concat(where, terms), branches)
        : new Relation(
            columns,
            where,
            new Ranking(ranking.over(), concat(ranking.where(), terms)),
            groupings,
            branches);
  }

  Relation rankedBy(SqlCall over) {
    return new Relation(columns, where, new Ranking(over, List.of()), groupings, branches);
  }

  Relation groupedBy(List<SqlNode> keys) {
    Grouping next = new Grouping(keys, List.of(), column(EventTable.EVENT_TIME).map(Output::value));
    return new Relation(columns, where, ranking, concat(groupings, List.of(next)), branches);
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
    return selecting(renamed);
  }

  private static <T> List<T> concat(List<T> first, List<T> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }
}
