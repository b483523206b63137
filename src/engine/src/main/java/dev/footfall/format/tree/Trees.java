package dev.footfall.format.tree;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import dev.footfall.value.ValueText;
import dev.footfall.value.ValueType;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Builds, searches and prints trees. */
public final class Trees {
  private Trees() {}

  /** Returns the tree of a SQL value. ROWs and maps become objects. */
  public static @Nullable Object of(ValueType type, @Nullable Object value) {
    return of(type, value, leaf -> leaf);
  }

  /** Returns the tree of a SQL value, with each of its scalars passed through a function. */
  public static @Nullable Object of(
      ValueType type, @Nullable Object value, Function<Object, @Nullable Object> leaves) {
    if (value == null || type.scalar()) {
      return value == null ? null : leaves.apply(value);
    } else if (type.kind() == ValueType.Kind.ARRAY) {
      List<@Nullable Object> elements = new ArrayList<>();
      ((List<?>) value).forEach(element -> elements.add(of(type.child(0), element, leaves)));
      return elements;
    }
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    if (value instanceof Map<?, ?> map) {
      map.forEach(
          (key, part) ->
              fields.put(
                  key == null ? "null" : ValueText.format(key), of(type.child(1), part, leaves)));
    }
    for (int i = 0; i < type.names().size(); i++) {
      fields.put(type.names().get(i), of(type.child(i), ((List<?>) value).get(i), leaves));
    }
    return fields;
  }

  /** Reads the JSON value that starts at the parser's current token. */
  public static @Nullable Object read(JsonParser json) throws IOException {
    if (json.currentToken() == JsonToken.START_OBJECT) {
      Map<String, @Nullable Object> fields = new LinkedHashMap<>();
      for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
        json.nextToken();
        fields.put(name, read(json));
      }
      return fields;
    } else if (json.currentToken() == JsonToken.START_ARRAY) {
      List<@Nullable Object> elements = new ArrayList<>();
      while (json.nextToken() != JsonToken.END_ARRAY) {
        elements.add(read(json));
      }
      return elements;
    }
    return switch (json.currentToken()) {
      case VALUE_NULL -> null;
      case VALUE_TRUE, VALUE_FALSE -> json.getBooleanValue();
      case VALUE_STRING -> json.getText();
      default -> json.isNaN() ? (Object) json.getDoubleValue() : new Leaf.Digits(json.getText());
    };
  }

  /** Follows a dotted path, whose dots may also be part of a field's name. Case is ignored. */
  public static Optional<Map.Entry<String, @Nullable Object>> find(
      Map<String, @Nullable Object> fields, String path) {
    Optional<Map.Entry<String, @Nullable Object>> found = Optional.empty();
    for (Map.Entry<String, @Nullable Object> field : fields.entrySet()) {
      String name = field.getKey();
      if (name.equals(path) || (found.isEmpty() && name.equalsIgnoreCase(path))) {
        found = Optional.of(field);
      } else if (found.isEmpty()
          && field.getValue() instanceof Map<?, ?> inner
          && path.regionMatches(true, 0, name + ".", 0, name.length() + 1)) {
        found = find(asObject(inner), path.substring(name.length() + 1));
      }
    }
    return found;
  }

  /** Returns an object's field of this name, or else of this name in another letter case. */
  public static @Nullable Object field(Map<?, ?> fields, String name) {
    if (fields.containsKey(name)) {
      return fields.get(name);
    }
    for (Map.Entry<?, ?> field : fields.entrySet()) {
      if (name.equalsIgnoreCase((String) field.getKey())) {
        return field.getValue();
      }
    }
    return null;
  }

  /** Sets the field at a dotted path, and creates the objects that lead to it. */
  public static void put(
      Map<String, @Nullable Object> fields, String path, @Nullable Object value) {
    int dot = path.indexOf('.');
    String first = dot <= 0 ? path : path.substring(0, dot);
    String name =
        fields.containsKey(first)
            ? first
            : fields.keySet().stream().filter(first::equalsIgnoreCase).findFirst().orElse(first);
    if (dot <= 0) {
      fields.put(name, value);
      return;
    }
    Map<String, @Nullable Object> inner =
        fields.get(name) instanceof Map<?, ?> known ? asObject(known) : new LinkedHashMap<>();
    fields.put(name, inner);
    put(inner, path.substring(dot + 1), value);
  }

  public static String json(@Nullable Object tree) {
    StringBuilder text = new StringBuilder();
    appendJson(tree, text);
    return text.toString();
  }

  /**
   * Appends a tree as JSON. Times are ISO 8601, NaN is null, and an infinity is a string. This is
   * the per-event path.
   */
  public static void appendJson(@Nullable Object tree, StringBuilder out) {
    if (tree instanceof String text) {
      out.append('"');
      JsonStringEncoder.getInstance().quoteAsString(text, out);
      out.append('"');
    } else if (tree == null
        || tree instanceof Boolean
        || tree instanceof Leaf.Digits
        || tree instanceof Leaf.Verbatim) {
      out.append(tree);
    } else if (tree instanceof Number number) {
      appendNumber(number, out);
    } else if (tree instanceof Map<?, ?> fields) {
      int start = out.append('{').length();
      for (Map.Entry<?, ?> field : fields.entrySet()) {
        appendJson(field.getKey(), out.append(out.length() == start ? "" : ","));
        appendJson(field.getValue(), out.append(':'));
      }
      out.append('}');
    } else if (tree instanceof List<?> elements) {
      int start = out.append('[').length();
      for (Object element : elements) {
        appendJson(element, out.append(out.length() == start ? "" : ","));
      }
      out.append(']');
    } else {
      appendJson(ValueText.format(tree), out);
    }
  }

  @SuppressWarnings("unchecked") // Every map in a tree has text keys.
  public static Map<String, @Nullable Object> asObject(Map<?, ?> map) {
    return (Map<String, @Nullable Object>) map;
  }

  private static void appendNumber(Number number, StringBuilder out) {
    if (number instanceof BigDecimal || Double.isFinite(number.doubleValue())) {
      out.append(ValueText.format(number));
    } else {
      appendJson(Double.isNaN(number.doubleValue()) ? null : number.toString(), out);
    }
  }
}
