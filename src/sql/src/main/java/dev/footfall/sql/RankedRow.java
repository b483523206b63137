package dev.footfall.sql;

import dev.footfall.aggregate.RowRanking;
import dev.footfall.schema.Column;
import dev.footfall.schema.EventTable;
import dev.footfall.time.TimeWindow;
import dev.footfall.value.ValueType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.SqlParserPos;

/**
 * The row that is kept for each of a key's newest events: its time, and the columns that the
 * aggregates and the finer groupings read. The columns are in the order of their canonical texts,
 * because they break ties and are part of the measure's fingerprint.
 *
 * <p>A keyed row's {@code event_time} may be NULL, which the first cell cannot say. That cell then
 * only orders the rows, and the time is also kept like any other column.
 */
final class RankedRow implements InnerRow {
  private final Relation query;
  private final ExpressionCompiler cells;
  private final List<List<String>> texts = new ArrayList<>();
  private final List<Column> columns = new ArrayList<>();
  private final List<String> names = new ArrayList<>();
  private final String canonical;
  private final TimeWindow window;

  /**
   * Creates the row, and adds the measure that keeps it.
   *
   * @param groupKeys the keys of the groupings that are finer than the partition
   */
  RankedRow(
      Relation query,
      Relation.Ranking ranking,
      long limit,
      List<SqlNode> groupKeys,
      ViewMeasureCells measures) {
    this.query = query;
    cells = query.branches().get(0).cells().overNewRow();
    Map<String, SqlNode> stored = new TreeMap<>();

    Stream.concat(groupKeys.stream().map(this::narrowed), columnsRead(query, ranking).stream())
        .filter(column -> keyed() || !Condition.isEventTime(column))
        .forEach(
            column ->
                stored.putIfAbsent(
                    new TreeSet<>(query.canonical(column)) + " " + SqlText.exact(column), column));
    List<Rankings.SortKey> order = Rankings.order(ranking.over()).stream().skip(1).toList();
    List<Number> constants = new ArrayList<>(List.of(limit));
    order.forEach(key -> constants.add(RowRanking.order(key.descending(), key.nullsFirst())));
    MeasureCompiler.Compiled compiled =
        measures
            .compiler()
            .compileRanking(
                Stream.concat(order.stream().map(Rankings.SortKey::value), stored.values().stream())
                    .toList(),
                constants);
    canonical = measures.add(compiled).canonical();
    window = compiled.measure().window();
    add(new SqlIdentifier(EventTable.EVENT_TIME, SqlParserPos.ZERO), ValueType.INSTANT);
    for (SqlNode column : stored.values()) {
      add(column, compiled.measure().call().argumentTypes().get(order.size() + columns.size() - 1));
    }
  }

  static CompileException misusedNumber(SqlNode over) {
    return new CompileException(
        over,
        "the row number can only be compared with a whole number, in an AND term of the WHERE or of a FILTER above it, as in FILTER (WHERE rn <= 10)");
  }

  /** Returns the time bounds below the ranking. */
  TimeWindow window() {
    return window;
  }

  boolean keyed() {
    return query.keyed();
  }

  /** Returns the time by which the rows are ordered, and adds its cell to the set. */
  SqlNode order(Set<Integer> read) {
    read.add(0);
    return new SqlIdentifier(names.get(0), SqlParserPos.ZERO);
  }

  /** Returns the cell that holds one of the keys of a finer grouping. */
  int cellOf(SqlNode groupKey) {
    return texts.indexOf(query.canonical(narrowed(groupKey)));
  }

  /** A key has its declared type, even if it is computed in a wider one. */
  private SqlNode narrowed(SqlNode key) {
    ValueType declared = query.branches().get(0).typeOf(key);
    return query.branches().stream()
            .allMatch(branch -> branch.cells().compile(branch.inline(key)).type().equals(declared))
        ? key
        : Trees.cast(key, declared);
  }

  @Override
  public ExpressionCompiler cells() {
    return cells;
  }

  @Override
  public SqlNode overCells(SqlNode expression, Set<Integer> read) {
    return Trees.rewrite(
        expression,
        node -> {
          if (node.getKind() == SqlKind.OVER) {
            throw misusedNumber(node);
          } else if (Aggregates.isCall(node)) {
            throw MeasureCompiler.nested(node);
          } else if (!isColumn(node)) {
            return Optional.empty();
          }
          int cell = texts.indexOf(query.canonical(node));
          read.add(cell);
          return Optional.of(new SqlIdentifier(names.get(cell), node.getParserPosition()));
        });
  }

  @Override
  public Set<Integer> measures(Set<Integer> read) {
    return Set.of(0);
  }

  @Override
  public List<Column> columns() {
    return columns;
  }

  @Override
  public int keys() {
    return 0;
  }

  @Override
  public String canonical() {
    return canonical;
  }

  private void add(SqlNode column, ValueType type) {
    ValueType declared = query.branches().get(0).typeOf(column);
    boolean onlyOrders = keyed() && columns.isEmpty();
    // The time keeps its name, by which a time bound is recognized.
    String name =
        Condition.isEventTime(column) && !onlyOrders
            ? EventTable.EVENT_TIME
            : "column" + columns.size();
    names.add(name);
    cells.add(
        name, new Traits(declared, type, Range.of(type), false), "column(" + columns.size() + ")");
    texts.add(onlyOrders ? List.of() : query.canonical(column));
    columns.add(new Column(SqlText.readable(column), type));
  }

  /** Returns the columns in the WHERE above the ranking, and in the first grouping's aggregates. */
  private static List<SqlNode> columnsRead(Relation query, Relation.Ranking ranking) {
    List<SqlNode> found = new ArrayList<>();
    ranking.where().forEach(term -> collect(query, term, 0, found));
    query
        .columns()
        .forEach(column -> collect(query, column.value(), query.groupings().size(), found));
    for (int i = 0; i < query.groupings().size(); i++) {
      for (SqlNode term : query.groupings().get(i).having()) {
        collect(query, term, i + 1, found);
      }
    }
    return found;
  }

  /** Collects the columns of an expression over the rows that this many groupings have made. */
  private static void collect(Relation query, SqlNode node, int groupings, List<SqlNode> found) {
    if (isColumn(node) && groupings == 0) {
      found.add(node);
    } else if (Aggregates.isCall(node) && groupings > 0) {
      AggregateCalls.Written call = AggregateCalls.Written.of((SqlCall) node);
      Optional<SqlNode> time =
          query
              .groupings()
              .get(groupings - 1)
              .time()
              .filter(
                  unused ->
                      groupings > 1
                          && call.function().readsTime()
                          && !call.function().takesEventTime());
      Stream.of(call.arguments().stream(), call.filter().stream(), time.stream())
          .flatMap(parts -> parts)
          .forEach(part -> collect(query, part, groupings - 1, found));
    } else if (node.getKind() != SqlKind.OVER) {
      Trees.operands(node).forEach(operand -> collect(query, operand, groupings, found));
    }
  }

  /** Whether the node is an input column, or one field or element of it. */
  private static boolean isColumn(SqlNode node) {
    if (node.getKind() == SqlKind.DOT || node.getKind() == SqlKind.ITEM) {
      SqlCall part = (SqlCall) node;
      return isColumn(part.operand(0))
          && (node.getKind() == SqlKind.DOT || part.operand(1) instanceof SqlLiteral);
    }
    return node instanceof SqlIdentifier name && !name.isStar();
  }
}
