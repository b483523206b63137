package dev.footfall.file;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.footfall.event.text.Numbers;
import dev.footfall.value.ValueJson;
import dev.footfall.value.ValueText;
import dev.footfall.value.ValueType;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Turns typed values into the maps, lists and scalars that a producer would have sent as JSON. ROWs
 * and maps become maps with string keys.
 */
final class JsonTree {
  private JsonTree() {}

  static @Nullable Object of(ValueType type, @Nullable Object value) {
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    if (value instanceof Map<?, ?> map) {
      map.forEach(
          (key, part) ->
              fields.put(key == null ? "null" : ValueText.format(key), of(type.child(1), part)));
      return fields;
    } else if (value instanceof List<?> row && type.kind() == ValueType.Kind.ROW) {
      for (int i = 0; i < row.size(); i++) {
        fields.put(type.names().get(i), of(type.child(i), row.get(i)));
      }
      return fields;
    } else if (value instanceof List<?> array) {
      return array.stream().map(element -> of(type.child(0), element)).toList();
    }
    return value instanceof Number number && type.floating() ? ofFloat(number) : value;
  }

  /** Follows a dotted path, whose dots may also be part of a field's name. Case is ignored. */
  static Optional<Map.Entry<String, @Nullable Object>> find(
      Map<String, @Nullable Object> fields, String path) {
    Optional<Map.Entry<String, @Nullable Object>> found = Optional.empty();
    for (Map.Entry<String, @Nullable Object> field : fields.entrySet()) {
      String name = field.getKey();
      if (name.equals(path) || (found.isEmpty() && name.equalsIgnoreCase(path))) {
        found = Optional.of(field);
      } else if (found.isEmpty()
          && field.getValue() instanceof Map<?, ?> inner
          && path.regionMatches(true, 0, name + ".", 0, name.length() + 1)) {
        found = find(asFields(inner), path.substring(name.length() + 1));
      }
    }
    return found;
  }

  static String format(Object tree) {
    return ValueJson.line(json -> write(tree, json));
  }

  /**
   * pandas writes NaN for a missing value, and then turns a column of whole numbers into floats.
   */
  private static @Nullable Object ofFloat(Number number) {
    double value = number.doubleValue();
    if (Double.isNaN(value)) {
      return null;
    }
    boolean whole = value == Math.rint(value) && Numbers.isExact(number);
    return whole ? Long.valueOf((long) value) : number;
  }

  private static void write(@Nullable Object tree, JsonGenerator json) throws IOException {
    if (tree instanceof Map<?, ?> fields) {
      json.writeStartObject();
      for (Map.Entry<?, ?> field : fields.entrySet()) {
        json.writeFieldName(String.valueOf(field.getKey()));
        write(field.getValue(), json);
      }
      json.writeEndObject();
    } else if (tree instanceof List<?> elements) {
      json.writeStartArray();
      for (Object element : elements) {
        write(element, json);
      }
      json.writeEndArray();
    } else if (tree == null || tree instanceof Boolean) {
      json.writeObject(tree);
    } else if (tree instanceof Number number && Double.isFinite(number.doubleValue())) {
      json.writeNumber(ValueText.format(number));
    } else {
      json.writeString(ValueText.format(tree));
    }
  }

  @SuppressWarnings("unchecked") // Every map in a tree has string keys.
  private static Map<String, @Nullable Object> asFields(Map<?, ?> map) {
    return (Map<String, @Nullable Object>) map;
  }
}
