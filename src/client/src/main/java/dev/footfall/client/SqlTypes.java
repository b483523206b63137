package dev.footfall.client;

import dev.footfall.schema.Column;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The names and SQL types of a result's columns.
 *
 * @param key the names of the key columns, in order. Events have none.
 * @param columns the type of each column, such as {@code DECIMAL(12, 2)}, including the key's
 */
public record SqlTypes(List<String> key, Map<String, String> columns) {
  public SqlTypes {
    key = List.copyOf(key);
    columns = Collections.unmodifiableMap(new LinkedHashMap<>(columns));
  }

  static SqlTypes of(List<String> key, List<Column> columns) {
    return new SqlTypes(key, Column.typeTexts(columns));
  }
}
