package dev.footfall.sql;

import dev.footfall.feature.Branch;
import dev.footfall.feature.Feature;
import dev.footfall.feature.View;
import dev.footfall.schema.Column;
import dev.footfall.schema.ColumnReference;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.Expression;
import dev.footfall.schema.StateNames;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A stored view or a keyed table, as a request view joins it.
 *
 * @param parts its columns, in the order of {@code *}
 */
record RequestInput(String name, boolean keyed, List<Column> keys, List<Part> parts) {

  /**
   * One column.
   *
   * @param name what SQL calls it
   * @param stored what is read for it, or null for a view's key column
   * @param meaning a text that changes when the column's values would
   */
  record Part(String name, @Nullable Column stored, Traits traits, String meaning) {}

  /** Describes a stored view, given the query that it was compiled from. */
  static RequestInput of(View view, Relation query, UserFunctions functions) {
    List<Part> parts = new ArrayList<>();
    for (Relation.Output column : query.columns()) {
      Optional<Column> key =
          view.keys().stream().filter(it -> it.name().equals(column.name())).findFirst();
      if (key.isPresent()) {
        parts.add(new Part(column.name(), null, Traits.of(key.get().type()), ""));
        continue;
      }
      String qualifier = Names.qualifier(column);
      Feature feature =
          view.features().stream()
              .filter(it -> it.qualifier().equals(qualifier))
              .findFirst()
              .orElseThrow();
      String meaning =
          feature.fingerprint() + functions.codeIn(String.join(" ", texts(view, feature)));
      parts.add(
          new Part(column.name(), feature.column(), Traits.of(feature.value().type()), meaning));
    }
    return new RequestInput(view.name(), false, view.keys(), parts);
  }

  /** Returns the canonical texts that name the functions on which a feature may depend. */
  private static List<String> texts(View view, Feature feature) {
    return Stream.concat(
            Stream.concat(Stream.of(feature.value()), Stream.ofNullable(view.having())),
            view.branches().stream().flatMap(Branch::expressions))
        .map(Expression::canonical)
        .toList();
  }

  static RequestInput of(TableCells keyed, UserFunctions functions) {
    EventTable table = keyed.table();
    String rows = keyed.versionsCanonical() + StateNames.parsing(table);
    List<Part> parts = new ArrayList<>();
    for (Column column : table.columns()) {
      ColumnReference cell = keyed.cells().cell(column.name());
      String meaning = rows + cell.canonical() + functions.codeIn(cell.canonical());
      parts.add(new Part(column.name(), column, keyed.cells().traits(cell), meaning));
    }
    return new RequestInput(table.name(), true, table.keyColumns(), parts);
  }
}
