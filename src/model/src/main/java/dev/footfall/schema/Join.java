package dev.footfall.schema;

import dev.footfall.value.ValueType;
import java.io.Serializable;
import java.util.List;

/**
 * A lookup of a keyed table's row as of an event's time. It belongs to an event table, so all the
 * views that join in the same way share it. Its results are further cells of the event row.
 *
 * @param id a hash of the keyed table's name, its key and the expressions. Stored events name their
 *     joins by it.
 * @param keys an expression for each column of the primary key, whose text is that of the column's
 *     value. They may read the cells of the table's earlier joins.
 * @param matchedCell the cell that is TRUE if there is a row, and otherwise NULL
 * @param columns those of the keyed table's columns that some view or later join reads
 */
public record Join(
    String id, EventTable table, List<Expression> keys, int matchedCell, List<Cell> columns)
    implements Serializable {

  /**
   * One joined column.
   *
   * @param column its index in the keyed table's row
   * @param cell its index in the event row
   * @param id a hash of how the column is read, by which a stored event names its value
   */
  public record Cell(int column, int cell, ValueType type, long id) implements Serializable {}

  public Join {
    keys = List.copyOf(keys);
    columns = List.copyOf(columns);
  }

  /** Returns the length that an event row needs for this join's cells. */
  int width() {
    return 1 + columns.stream().mapToInt(Cell::cell).reduce(matchedCell, Math::max);
  }
}
