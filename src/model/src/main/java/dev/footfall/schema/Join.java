package dev.footfall.schema;

import dev.footfall.value.ValueType;
import java.io.Serializable;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;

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

  /**
   * Returns the joins and columns that the expressions read, themselves or through the key of a
   * later join.
   *
   * @param all an event table's joins, in order
   */
  public static List<Join> readBy(Stream<Expression> expressions, List<Join> all) {
    BitSet read = new BitSet();
    expressions.flatMapToInt(Expression::cells).forEach(read::set);
    Deque<Join> needed = new ArrayDeque<>();
    for (int i = all.size() - 1; i >= 0; i--) {
      Join join = all.get(i);
      List<Cell> columns = join.columns.stream().filter(column -> read.get(column.cell)).toList();
      if (read.get(join.matchedCell) || !columns.isEmpty()) {
        needed.addFirst(new Join(join.id, join.table, join.keys, join.matchedCell, columns));
        join.keys.stream().flatMapToInt(Expression::cells).forEach(read::set);
      }
    }
    return List.copyOf(needed);
  }

  /**
   * Returns a canonical text over the event as it stands in the text of a joined cell, where it
   * must not pass for a value that the cell holds.
   */
  public static String inKey(String canonical) {
    return canonical.replace("field(", "keyField(");
  }

  public boolean hasCell(int index) {
    return index == matchedCell || columns.stream().anyMatch(column -> column.cell() == index);
  }

  /** Returns the length that an event row needs for this join's cells. */
  int width() {
    return 1 + columns.stream().mapToInt(Cell::cell).reduce(matchedCell, Math::max);
  }
}
