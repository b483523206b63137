package dev.footfall.sql;

import static java.util.stream.Collectors.joining;

import dev.footfall.schema.Column;
import dev.footfall.schema.Expression;
import dev.footfall.value.ValueType;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.jspecify.annotations.Nullable;

/**
 * The row that a grouping gives for each key: the key columns, followed by the result of each
 * aggregate. Rewriting an expression over it adds any aggregate that the row does not have yet.
 */
final class GroupRow implements InnerRow {
  /**
   * Matches Flink's aggregates that Footfall does not support. The parser appends a JSON
   * aggregate's ON NULL clause to its name.
   */
  private static final Pattern OTHER_FLINK_AGGREGATES =
      Pattern.compile(
          "ARRAY_AGG|COLLECT|LISTAGG|STDDEV|VARIANCE|JSON_(ARRAY|OBJECT)AGG(_(NULL|ABSENT)_ON_NULL)?");

  private final Relation query;
  private final List<List<String>> keys;
  private final ExpressionCompiler cells;
  private final AggregateCells aggregates;
  private final List<AggregateCells.Cell> added = new ArrayList<>();
  private final List<Column> columns = new ArrayList<>();

  GroupRow(Relation query, List<SqlNode> keys, AggregateCells aggregates) {
    this.query = query;
    this.keys = keys.stream().map(query::canonical).toList();
    this.cells = query.branches().get(0).cells().overNewRow();
    this.aggregates = aggregates;
    for (SqlNode key : keys) {
      ValueType type = query.branches().get(0).typeOf(key);
      cells.add("key" + columns.size(), type, "key(" + columns.size() + ")");
      columns.add(new Column(SqlText.readable(key), type));
    }
  }

  /**
   * Returns a row whose first aggregate counts the group's rows, and so says whether the group
   * exists.
   */
  static GroupRow counting(Relation query, List<SqlNode> keys, AggregateCells aggregates) {
    GroupRow row = new GroupRow(query, keys, aggregates);
    row.overCells(countOfRows(), new HashSet<>());
    return row;
  }

  static SqlCall countOfRows() {
    return SqlStdOperatorTable.COUNT.createCall(
        SqlParserPos.ZERO, SqlIdentifier.star(SqlParserPos.ZERO));
  }

  static SqlCall hasRows() {
    return SqlStdOperatorTable.GREATER_THAN.createCall(
        SqlParserPos.ZERO, countOfRows(), SqlLiteral.createExactNumeric("0", SqlParserPos.ZERO));
  }

  static boolean isOtherAggregate(SqlNode node) {
    return OTHER_FLINK_AGGREGATES.matcher(Trees.name(node)).matches();
  }

  static String cellName(int aggregate) {
    return "measure" + aggregate;
  }

  @Override
  public ExpressionCompiler cells() {
    return cells;
  }

  @Override
  public SqlNode overCells(SqlNode expression, Set<Integer> read) {
    return Trees.rewrite(expression, node -> cellFor(node, read));
  }

  /** Returns the indexes of the aggregates among these cells, in the same order. */
  Set<Integer> aggregates(Set<Integer> read) {
    return read.stream()
        .filter(cell -> cell >= keys())
        .map(cell -> cell - keys())
        .collect(Collectors.toCollection(LinkedHashSet::new));
  }

  /**
   * Returns the indexes of the view's measures that these aggregates depend on, in the same order.
   */
  Set<Integer> measuresOf(Set<Integer> someAggregates) {
    return someAggregates.stream()
        .flatMap(index -> added.get(index).measures().stream().sorted())
        .collect(Collectors.toCollection(LinkedHashSet::new));
  }

  @Override
  public Set<Integer> measures(Set<Integer> read) {
    Set<Integer> withCount = aggregates(read);
    withCount.add(0);
    return measuresOf(withCount);
  }

  /** Whether a condition over these cells is sure not to hold for a key that has no rows. */
  boolean failsWithoutRows(Expression compiled, Set<Integer> read) {
    @Nullable Object[] empty = new Object[columns.size()];
    added.forEach(cell -> empty[keys() + cell.index()] = cell.counts() ? 0L : null);

    try {
      return aggregates(read).size() == read.size()
          && !Boolean.TRUE.equals(
              compiled.open(query.branches().get(0).source().userCode()).evaluate(empty));
    } catch (RuntimeException thrownBySql) {
      return false;
    }
  }

  @Override
  public List<Column> columns() {
    return columns;
  }

  @Override
  public int keys() {
    return keys.size();
  }

  @Override
  public String canonical() {
    return keys.stream()
        .map(texts -> new TreeSet<>(texts).toString())
        .collect(joining("", "groups(", ", " + added.get(0).canonical() + ")"));
  }

  private Optional<SqlNode> cellFor(SqlNode node, Set<Integer> read) {
    if (Aggregates.isCall(node)) {
      AggregateCells.Cell cell = aggregates.compile((SqlCall) node);
      if (cell.index() == added.size()) {
        added.add(cell);
        cells.add(cellName(cell.index()), cell.result(), cell.canonical());
        columns.add(new Column(SqlText.readable(node), cell.result().computed()));
      }
      read.add(keys() + cell.index());
      return Optional.of(new SqlIdentifier(cellName(cell.index()), node.getParserPosition()));
    } else if (isOtherAggregate(node)) {
      throw Aggregates.unknown(node);
    } else if (node.getKind() == SqlKind.OVER) {
      throw RankedRow.misusedNumber(node);
    } else if (!(node instanceof SqlCall || node instanceof SqlIdentifier)
        || Aggregates.firstIn(node).isPresent()) {
      return Optional.empty();
    }
    int key = keys.indexOf(query.canonical(node));
    if (key >= 0) {
      read.add(key);
      return Optional.of(new SqlIdentifier("key" + key, node.getParserPosition()));
    } else if (node instanceof SqlIdentifier column) {
      throw new CompileException(
          column,
          "'%1$s' is neither in the GROUP BY nor inside one of Footfall's aggregates; group by it, or write LAST_VALUE(%1$s)"
              .formatted(column));
    }
    return Optional.empty();
  }
}
