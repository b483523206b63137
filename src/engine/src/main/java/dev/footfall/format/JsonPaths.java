package dev.footfall.format;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The tree of JSON fields that columns read. Each node is one field; the root is the record. */
final class JsonPaths {
  private final String name;
  private final List<ColumnReader> slots = new ArrayList<>();
  private final Map<String, JsonPaths> children = new HashMap<>();
  private final Map<String, JsonPaths> byLowerCase = new HashMap<>();
  private long lastExactMatch = -1;
  private boolean neverStored;

  private JsonPaths(String name) {
    this.name = name;
  }

  static JsonPaths of(List<ColumnReader> slots, List<String> neverStored) {
    JsonPaths root = new JsonPaths("");
    slots.forEach(slot -> root.add(slot.source(), field -> field.slots.add(slot)));
    neverStored.forEach(path -> root.add(path, field -> field.neverStored = true));
    return root;
  }

  /** The columns that read this very field. */
  List<ColumnReader> slots() {
    return slots;
  }

  boolean isNeverStored() {
    return neverStored;
  }

  /** Whether this field, or one inside it, is never stored. */
  boolean hidesAny() {
    return neverStored || children.values().stream().anyMatch(JsonPaths::hidesAny);
  }

  boolean hasChildren() {
    return !children.isEmpty();
  }

  /**
   * The node for a field of this object. Letter case is ignored unless the record has already given
   * the field in its declared spelling.
   *
   * @param record a number that is new for each record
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

  /** Flattened records have the dots inside a name, so the rest of a path is also tried whole. */
  private void add(String path, Consumer<JsonPaths> mark) {
    mark.accept(named(path));
    int dot = path.indexOf('.');
    if (dot > 0) {
      named(path.substring(0, dot)).add(path.substring(dot + 1), mark);
    }
  }

  private JsonPaths named(String field) {
    JsonPaths child = children.computeIfAbsent(field, JsonPaths::new);
    byLowerCase.putIfAbsent(child.name.toLowerCase(Locale.ROOT), child);
    return child;
  }
}
