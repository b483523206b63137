package dev.footfall.schema;

import dev.footfall.value.ValueType;
import java.io.Serializable;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A column's name and type. */
public record Column(String name, ValueType type) implements Serializable {
  /** Returns the text of each column's type, by name and in order. */
  public static Map<String, String> typeTexts(List<Column> columns) {
    Map<String, String> types = new LinkedHashMap<>();
    columns.forEach(column -> types.put(column.name(), column.type().toString()));
    return types;
  }
}
