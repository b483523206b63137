package dev.footfall.file;

import com.fasterxml.jackson.core.JsonParser;
import dev.footfall.event.text.CsvOptions;
import dev.footfall.format.JsonSyntax;
import dev.footfall.format.tree.Leaf;
import dev.footfall.format.tree.Trees;
import dev.footfall.schema.EventTable;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import org.apache.commons.lang3.ArrayUtils;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites the rows of a CSV file as JSON objects, for a table in a binary format. It keeps the
 * columns that the table does not declare, because the format's schema may have them. Like a {@link
 * Line}, its texts hold one byte in each char.
 */
final class CsvAsJson {
  private final List<EventTable.Field> fields;
  private final @Nullable String nullLiteral;
  private final Map<String, @Nullable Object> fromFolders = new LinkedHashMap<>();
  private final Map<Integer, String> undeclared = new LinkedHashMap<>();

  /**
   * Takes the index of each declared column's cell, and the columns that the file's folders give.
   */
  CsvAsJson(
      EventTable table,
      @Nullable CsvHeader header,
      int[] declared,
      Map<String, @Nullable String> partition) {
    fields = table.fields();
    String literal = CsvOptions.of(table).nullLiteral();
    nullLiteral = literal == null ? null : Line.bytes(literal);
    partition.forEach(
        (name, value) ->
            fromFolders.put(Line.bytes(name), value == null ? null : Line.bytes(value)));
    for (int i = 0; header != null && i < header.width(); i++) {
      if (!header.cells().get(i).isBlank() && !ArrayUtils.contains(declared, i)) {
        undeclared.put(i, header.cells().get(i).strip());
      }
    }
  }

  /** Takes a row's cells, and a function that gives the cell of each declared column. */
  String object(List<String> cells, IntFunction<String> ofColumn) {
    Map<String, @Nullable Object> object = new LinkedHashMap<>(fromFolders);
    undeclared.forEach((cell, name) -> object.put(name, value(cells.get(cell), true)));
    for (int i = 0; i < fields.size(); i++) {
      object.put(
          Line.bytes(fields.get(i).source()),
          value(ofColumn.apply(i), !fields.get(i).type().scalar()));
    }
    return Trees.json(object);
  }

  private @Nullable Object value(String cell, boolean mayBeJson) {
    if (cell.isEmpty() || cell.equals(nullLiteral)) {
      return null;
    }
    return mayBeJson && isArrayOrObject(cell) ? new Leaf.Verbatim(cell) : cell;
  }

  private static boolean isArrayOrObject(String cell) {
    if (!cell.startsWith("[") && !cell.startsWith("{")) {
      return false;
    }
    try (JsonParser json = JsonSyntax.PARSERS.createParser(cell)) {
      json.nextToken();
      json.skipChildren();
      return json.nextToken() == null;
    } catch (IOException notJson) {
      return false;
    }
  }
}
