package dev.footfall.sql;

import dev.footfall.schema.Column;
import dev.footfall.schema.ColumnReference;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.Expression;
import dev.footfall.schema.Join;
import dev.footfall.schema.StateNames;
import dev.footfall.value.ValueType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Adds the cells of joins to an event table's row. Queries that look up the same key in the same
 * table share them.
 *
 * <p>A cell's canonical text holds those of its key and its column, so that the functions and the
 * event's fields that they use can be found. It never holds {@code field(}, which marks a value of
 * the event itself.
 */
final class JoinedCells {
  /** The start of the canonical text of a joined cell. */
  static final String JOINED = "joined(";

  private static final int ID_DIGITS = 16;

  /**
   * The names of one join's cells.
   *
   * @param columns in the order of the keyed table's columns
   */
  record Cells(String matched, List<String> columns) {}

  private final ExpressionCompiler eventRow;
  private final UserFunctions functions;
  private final List<Join> joins = new ArrayList<>();
  private final Map<String, Cells> byId = new HashMap<>();

  JoinedCells(ExpressionCompiler eventRow, UserFunctions functions) {
    this.eventRow = eventRow;
    this.functions = functions;
  }

  /** Returns the cells of a lookup, which are added if it is new. */
  Cells of(TableCells keyed, List<Expression> keys) {
    String written = keys.stream().map(Expression::canonical).toList().toString();
    String meaning =
        CanonicalForm.correctedIf(
            keys.stream().anyMatch(key -> eventRow.traits(key).corrected()),
            CanonicalForm.fingerprint(keyed.table().name(), keyed.versionsCanonical(), written));
    String lookup = meaning + ", " + Join.inKey(written);
    return byId.computeIfAbsent(storedId(lookup), id -> add(id, keyed, keys, lookup));
  }

  /** Returns the joins and columns that the expressions over the event row need. */
  List<Join> readBy(Stream<Expression> expressions) {
    return Join.readBy(expressions, joins);
  }

  private Cells add(String id, TableCells keyed, List<Expression> keys, String lookup) {
    EventTable table = keyed.table();
    String parsing = CanonicalForm.fingerprint(StateNames.parsing(table).toString());
    String start = JOINED + lookup + ", " + parsing + ", ";
    String matched = addCell(table.name(), Traits.of(ValueType.BOOLEAN), start + "matched)");
    List<String> names = new ArrayList<>();
    List<Join.Cell> cells = new ArrayList<>();
    for (Column column : table.columns()) {
      ColumnReference source = keyed.cells().cell(column.name());
      Traits traits = keyed.cells().traits(source);
      String value = source.canonical().replace("field(", "rowField(");
      String name = addCell(table.name() + "." + column.name(), traits, start + value + ")");
      String reading =
          String.join(
              " ",
              source.canonical(),
              column.type().toString(),
              parsing,
              String.valueOf(traits.corrected()));
      names.add(name);
      cells.add(
          new Join.Cell(
              source.index(),
              eventRow.cell(name).index(),
              column.type(),
              HexFormat.fromHexDigitsToLong(storedId(reading))));
    }
    joins.add(new Join(id, table, keys, eventRow.cell(matched).index(), cells));
    return new Cells(matched, names);
  }

  /** Messages quote a cell by its name. */
  private String addCell(String wanted, Traits traits, String canonical) {
    String name = wanted;
    while (eventRow.has(name)) {
      name += "$";
    }
    eventRow.add(name, traits, canonical);
    return name;
  }

  /** What is stored with an event is of no use once a function that made it has other code. */
  private String storedId(String canonical) {
    return CanonicalForm.fingerprint(canonical, functions.codeIn(canonical))
        .substring(0, ID_DIGITS);
  }
}
