package dev.footfall.store.meta;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Stores one kind of object that users create in the SQL client, such as functions. Each object is
 * a map of properties under a name.
 */
public final class SqlObjects {
  private record Document(Map<String, String> properties) {}

  private final MetaTable meta;
  private final String row;

  SqlObjects(MetaTable meta, String row) {
    this.meta = meta;
    this.row = row;
  }

  public Map<String, Map<String, String>> all() {
    Map<String, Map<String, String>> all = new TreeMap<>();
    meta.readRow(row, Document.class)
        .forEach((name, stored) -> all.put(name, stored.value().properties()));
    return all;
  }

  /** Adds an object, or returns false if the name is taken. */
  public boolean add(String name, Map<String, String> properties) {
    return meta.replace(row, name, null, new Document(properties));
  }

  public void replace(String name, Map<String, String> properties) {
    meta.write(row, name, new Document(properties));
  }

  public void remove(String name) {
    meta.delete(row, List.of(name));
  }
}
