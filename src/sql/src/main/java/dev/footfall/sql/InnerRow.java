package dev.footfall.sql;

import dev.footfall.schema.Column;
import java.util.List;
import java.util.Set;
import org.apache.calcite.sql.SqlNode;

/** A row that a {@link LevelCompiler}'s aggregates read: an inner group, or a ranked event. */
sealed interface InnerRow permits GroupRow, RankedRow {
  ExpressionCompiler cells();

  /**
   * Rewrites an expression over the row's cells, and adds the indexes of those cells to the set.
   */
  SqlNode overCells(SqlNode expression, Set<Integer> read);

  /**
   * Returns the indexes of the view's measures that the row's existence and these cells depend on.
   */
  Set<Integer> measures(Set<Integer> read);

  /** Returns the cells so far, named by their SQL. */
  List<Column> columns();

  /** Returns how many of the cells are key columns. */
  int keys();

  /** Returns a text that is equal only for rows that exist alike. */
  String canonical();
}
