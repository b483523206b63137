package dev.footfall.format;

import dev.footfall.event.SentValue;
import dev.footfall.format.tree.Trees;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads a row's columns from a tree, by the rules of {@link JsonFormat}. An undeclared field that
 * is null is not kept, because a schema gives every record all of its fields. This is the per-event
 * path.
 */
final class TreeColumns {
  private final JsonPaths root;
  private final TreeValues values;
  private final boolean keepUndeclared;
  private final StringBuilder undeclared = new StringBuilder();
  private long records;
  private @Nullable Object[] cells = {};
  private @Nullable SentValue[] sent = {};

  TreeColumns(
      List<ColumnReader> columns,
      List<String> neverStored,
      TreeValues values,
      boolean keepUndeclared) {
    this.root = JsonPaths.of(columns, neverStored);
    this.values = values;
    this.keepUndeclared = keepUndeclared;
  }

  /** Like {@link RecordFormat.Part#read}. */
  @Nullable String read(Map<?, ?> tree, @Nullable Object[] row, @Nullable SentValue[] texts) {
    records++;

    cells = row;
    sent = texts;
    undeclared.setLength(0);
    return readObject(tree, root) ? undeclared.toString() : null;
  }

  /** Reads an object's fields, and appends the undeclared ones. Returns whether it kept any. */
  private boolean readObject(Map<?, ?> fields, JsonPaths paths) {
    int start = undeclared.length();
    for (Map.Entry<?, ?> field : fields.entrySet()) {
      String name = (String) field.getKey();
      JsonPaths path = paths.child(name, records);
      Object value = field.getValue();
      if (path != null && !path.columns().isEmpty()) {
        readColumns(value, path);
      } else if (value != null) {
        Object opened = path == null ? value : values.opened(value);
        if (path == null || !isHidden(opened, path)) {
          readOther(name, opened, path, start);
        }
      }
    }
    boolean kept = undeclared.length() > start;
    if (kept) {
      undeclared.append('}');
    }
    return kept && keepUndeclared;
  }

  /** A never-store path cannot address an array's elements, but they may hold the field. */
  private static boolean isHidden(Object value, JsonPaths path) {
    return path.isNeverStored() || (value instanceof List && path.hasNeverStored());
  }

  private void readOther(String name, Object value, @Nullable JsonPaths path, int objectStart) {
    int before = undeclared.length();
    if (keepUndeclared) {
      Trees.appendJson(name, undeclared.append(before == objectStart ? '{' : ','));
      undeclared.append(':');
    }
    if (path != null && value instanceof Map<?, ?> inner) {
      if (!readObject(inner, path)) {
        undeclared.setLength(before);
      }
    } else if (keepUndeclared) {
      Trees.appendJson(value, undeclared);
    }
  }

  private void readColumns(@Nullable Object value, JsonPaths path) {
    for (int i = 0; i < path.columns().size(); i++) {
      ColumnReader column = path.columns().get(i);
      cells[column.index()] = values.readColumn(value, column);
      // The text of a ROW includes its undeclared fields, so it is kept only if those may be.
      boolean allowed = !values.skippedField() || (keepUndeclared && !path.hasNeverStored());
      sent[column.index()] = allowed ? values.sent() : null;
    }
    if (path.hasChildren() && value != null && values.opened(value) instanceof Map<?, ?> inner) {
      int before = undeclared.length();
      readObject(inner, path);
      undeclared.setLength(before);
    }
  }
}
