package dev.footfall.sql;

import dev.footfall.schema.EventTable;
import dev.footfall.schema.Expression;
import dev.footfall.value.ValueType;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlNode;
import org.jspecify.annotations.Nullable;

/** An event table, with the compiler of expressions over its rows. */
record TableCells(
    EventTable table, ExpressionCompiler cells, JoinedCells joins, ClassLoader userCode) {
  /** The start of the canonical text of an element that UNNEST has taken from a collection. */
  static final String ELEMENT = "element(";

  /** Returns the canonical text of what decides a row's time, and which of its versions counts. */
  String rowsCanonical() {
    String time =
        cells.has(EventTable.EVENT_TIME) ? cells.cell(EventTable.EVENT_TIME).canonical() : "";
    return table.keyed() ? time + " KEYED " + versionsCanonical() : time;
  }

  /** Returns the canonical text of a keyed table's primary key and version time. */
  String versionsCanonical() {
    String time =
        cells.has(EventTable.VERSION_TIME)
            ? cells.cell(EventTable.VERSION_TIME).canonical()
            : table.format().changeLog() ? "log" : "arrival";
    return CanonicalForm.fingerprint(table.keyIdentifier(), time);
  }

  /** Returns the name of the cell that has this canonical text, and adds the cell if it is new. */
  String elementCell(ValueType type, String canonical) {
    String name = "element$" + CanonicalForm.fingerprint(canonical);
    if (!cells.has(name)) {
      cells.add(name, type, canonical);
    }
    return name;
  }

  /**
   * Returns the value that the expression has for every event, in a list so that it can be NULL.
   * The list is empty if the value depends on the event, or cannot be computed.
   */
  List<@Nullable Object> constant(SqlNode expression) {
    if (!isConstant(cells.canonical(expression))) {
      return List.of();
    }
    Expression compiled = cells.compile(expression);
    @Nullable Object[] row = new Object[table.columns().size()];
    try {
      for (int i = 0; i < table.computed().size(); i++) {
        Expression computed = table.computed().get(i).value();
        if (isConstant(computed.canonical())) {
          row[table.fields().size() + i] = computed.open(userCode).evaluate(row);
        }
      }
      return Collections.singletonList(compiled.open(userCode).evaluate(row));
    } catch (RuntimeException thrownBySql) {
      return List.of();
    }
  }

  private static boolean isConstant(String canonical) {
    return Stream.of("field(", ELEMENT, JoinedCells.JOINED).noneMatch(canonical::contains);
  }
}
