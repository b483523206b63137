package dev.footfall.format;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The tree of the JSON fields that columns read or that are never stored. Each node is one field,
 * and the root is the record.
 */
final class JsonPaths {
  private final String name;
  private final List<ColumnReader> columns = new ArrayList<>();
  private final Map<String, JsonPaths> children = new HashMap<>();
  private final Map<String, JsonPaths> byLowerCase = new HashMap<>();
  private long lastExactMatch = -1;
  private boolean neverStored;

  private JsonPaths(String name) {
    this.name = name;
  }

  static JsonPaths of(List<ColumnReader> columns, List<String> neverStored) {
    JsonPaths root = new JsonPaths("");
    columns.forEach(column -> root.add(column.source(), column));
    neverStored.forEach(root::hide);
    return root;
  }

  /** Returns the columns that read exactly this field, rather than a field inside it. */
  List<ColumnReader> columns() {
    return columns;
  }

  boolean isNeverStored() {
    return neverStored;
  }

  /** Whether this field, or one inside it, is never stored. */
  boolean hasNeverStored() {
    return neverStored || children.values().stream().anyMatch(JsonPaths::hasNeverStored);
  }

  boolean hasChildren() {
    return !children.isEmpty();
  }

  /**
   * Returns the node for a field of this object, or null if the table does not mention the field.
   * Letter case is ignored, unless the record has already given the field in its declared case.
   *
   * @param record a number that is different for each record
   */
  @Nullable JsonPaths child(String field, long record) {
    JsonPaths child = children.get(field);
    if (child != null) {
      child.lastExactMatch = record;
      return child;
    }
    child = byLowerCase.get(field.toLowerCase(Locale.ROOT));
    return child == null || (child.lastExactMatch == record && !child.neverStored) ? null : child;
  }

  /** Adds a path both as nested fields and as one name with dots, which flattened records use. */
  private void add(String path, ColumnReader column) {
    named(path).columns.add(column);
    int dot = path.indexOf('.');
    if (dot > 0) {
      named(path.substring(0, dot)).add(path.substring(dot + 1), column);
    }
  }

  /**
   * Like {@link #add}, but follows every spelling that a column has given to a part of the path.
   */
  private void hide(String path) {
    spellings(path).forEach(field -> field.neverStored = true);
    int dot = path.indexOf('.');
    if (dot > 0) {
      spellings(path.substring(0, dot)).forEach(field -> field.hide(path.substring(dot + 1)));
    }
  }

  private List<JsonPaths> spellings(String field) {
    List<JsonPaths> known =
        children.values().stream().filter(it -> it.name.equalsIgnoreCase(field)).toList();
    return known.isEmpty() ? List.of(named(field)) : known;
  }

  private JsonPaths named(String field) {
    JsonPaths child = children.computeIfAbsent(field, JsonPaths::new);
    byLowerCase.putIfAbsent(child.name.toLowerCase(Locale.ROOT), child);
    return child;
  }
}
