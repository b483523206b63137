package dev.footfall.sql;

import dev.footfall.feature.Unnest;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.Expression;
import dev.footfall.value.ValueType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.jspecify.annotations.Nullable;

/**
 * One table under a {@link Relation}, with what the relation's input columns mean for that table. A
 * column that a UNION ALL or a join has made is in {@code columns}, and any other is the table's
 * own.
 *
 * @param where the AND terms that only this branch's rows must meet, over the table
 */
record BranchQuery(
    TableCells source, Map<String, SqlNode> columns, List<SqlNode> where, List<Unnest> unnests) {
  static BranchQuery of(TableCells source) {
    EventTable table = source.table();
    Map<String, SqlNode> time =
        table.timeColumn() == table.indexOf(EventTable.EVENT_TIME)
            ? Map.of()
            : Map.of(
                EventTable.EVENT_TIME,
                new SqlIdentifier(EventTable.VERSION_TIME, SqlParserPos.ZERO));
    return new BranchQuery(source, time, List.of(), List.of());
  }

  boolean keyed() {
    return source.table().keyed();
  }

  ExpressionCompiler cells() {
    return source.cells();
  }

  /** Rewrites an expression over the input columns as one over the table. */
  SqlNode inline(SqlNode expression) {
    if (columns.isEmpty()) {
      return expression;
    }
    SqlNode inlined =
        Trees.rewrite(
            expression,
            node ->
                node instanceof SqlIdentifier name && name.isSimple()
                    ? Optional.ofNullable(columns.get(name.getSimple()))
                    : Optional.empty());
    ExpressionSize.checkInlined(inlined, Trees.line(expression));
    return inlined;
  }

  /** Returns the type that Flink's rules give an expression over the input columns. */
  ValueType typeOf(SqlNode expression) {
    return cells().traits(cells().compile(inline(expression))).declared();
  }

  boolean hasInput(String name) {
    return columns.containsKey(name) || source.table().indexOf(name) >= 0;
  }

  /**
   * Returns this branch joined with a collection's elements, which become the input column of this
   * name.
   */
  BranchQuery unnesting(SqlNode collection, String name, ValueType element, boolean outer) {
    Expression compiled = cells().compileStored(inline(collection));
    // A collection may be joined with itself.
    long earlier =
        unnests.stream()
            .filter(unnest -> unnest.collection().canonical().equals(compiled.canonical()))
            .count();
    String cell =
        source.elementCell(
            element, TableCells.ELEMENT + compiled.canonical() + ", " + earlier + ")");
    Map<String, SqlNode> more = new HashMap<>(columns);
    more.put(name, new SqlIdentifier(cell, collection.getParserPosition()));
    List<Unnest> all = new ArrayList<>(unnests);
    all.add(new Unnest(compiled, cells().cell(cell).index(), outer));
    return new BranchQuery(source, more, where, all);
  }

  /** Returns this branch with more input columns, and more AND terms, all over the table. */
  BranchQuery with(Map<String, SqlNode> moreColumns, List<SqlNode> moreTerms) {
    Map<String, SqlNode> all = new HashMap<>(columns);
    all.putAll(moreColumns);
    return new BranchQuery(
        source, all, Stream.concat(where.stream(), moreTerms.stream()).toList(), unnests);
  }

  /**
   * Returns the terms of a condition without those that always hold in this branch, or empty if one
   * never holds. Adding a branch thereby leaves alone the features that pick other branches.
   */
  Optional<List<SqlNode>> simplified(List<SqlNode> terms) {
    List<SqlNode> rest = new ArrayList<>();
    for (SqlNode term : terms) {

      List<@Nullable Object> constant = source.constant(term);
      if (constant.isEmpty()) {
        rest.add(term);
      } else if (!Boolean.TRUE.equals(constant.get(0))) {
        return Optional.empty();
      }
    }
    return Optional.of(rest);
  }
}
