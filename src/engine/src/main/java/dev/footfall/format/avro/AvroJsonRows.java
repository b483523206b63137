package dev.footfall.format.avro;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.footfall.event.text.FormatOptions;
import dev.footfall.format.tree.ByteText;
import dev.footfall.format.tree.Leaf;
import dev.footfall.format.tree.RecordShape;
import dev.footfall.format.tree.Trees;
import dev.footfall.schema.EventTable;
import dev.footfall.value.ValueType;
import dev.footfall.value.ValueType.Kind;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Turns the rows of one file from Avro's JSON encoding into plain JSON. That encoding wraps a
 * union's value in an object that names its branch, and the first wrapper shows that a file has it.
 * Where the table states no schema, a wrapper is known by its name and by the columns' types.
 */
public final class AvroJsonRows {
  private static final Pattern FULL_NAME =
      Pattern.compile("(?:\\w++\\.)++(?:\\p{Upper}\\w*+|record_\\w++)");
  private static final Pattern SIMPLE_NAME = Pattern.compile("\\p{Upper}\\w*+");
  private static final Pattern COUNT = Pattern.compile("-?\\d{1,18}");

  private final @Nullable Schema stated;
  private final ValueType shape;
  private final boolean hasTimeFormat;
  private boolean encoded;

  public AvroJsonRows(EventTable table) {
    String text =
        table
            .options()
            .getOrDefault(
                FormatOptions.AVRO_SCHEMA, table.options().get(FormatOptions.REGISTERED_SCHEMA));
    List<String> versions = text == null ? List.of() : PlainAvro.versions(text);
    stated =
        versions.isEmpty() ? null : AvroSchemas.parse(versions.get(versions.size() - 1), List.of());
    shape = RecordShape.of(table);
    hasTimeFormat = table.options().containsKey(EventTable.TIME_FORMAT);
  }

  /** Whether any row so far was in Avro's encoding. */
  public boolean isEncoded() {
    return encoded;
  }

  /** Returns a row's plain tree. */
  public Object plain(Map<?, ?> row) {
    boolean known = encoded;
    Object plain = object(row, branch(stated, row), shape);
    return encoded == known ? plain : object(row, branch(stated, row), shape);
  }

  private @Nullable Object value(
      @Nullable Object tree, @Nullable Schema schema, @Nullable ValueType type) {
    if (tree instanceof Map<?, ?> fields && fields.size() == 1) {
      String name = (String) fields.keySet().iterator().next();
      Object inner = fields.get(name);
      Schema named =
          schema == null || !schema.isUnion()
              ? null
              : schema.getTypes().stream()
                  .filter(it -> it.getFullName().equals(name))
                  .findFirst()
                  .orElse(null);
      if (inner != null
          && (named != null || (branch(schema, tree) == null && isWrapper(name, inner, type)))) {
        encoded = true;
        return unwrapped(inner, named == null ? branch(schema, inner) : named, type);
      }
    }
    return tree == null ? null : unwrapped(tree, branch(schema, tree), type);
  }

  private Object unwrapped(Object tree, @Nullable Schema schema, @Nullable ValueType type) {
    if (tree instanceof Map<?, ?> fields) {
      return object(fields, schema, type);
    } else if (tree instanceof List<?> elements) {
      Schema element =
          schema != null && schema.getType() == Schema.Type.ARRAY ? schema.getElementType() : null;
      ValueType part = type != null && type.kind() == Kind.ARRAY ? type.child(0) : null;
      List<@Nullable Object> plain = new ArrayList<>();
      elements.forEach(it -> plain.add(value(it, element, part)));
      return plain;
    }
    return encoded && schema != null ? scalar(tree, schema) : tree;
  }

  private Object object(Map<?, ?> fields, @Nullable Schema schema, @Nullable ValueType type) {
    Map<String, @Nullable Object> plain = new LinkedHashMap<>();
    Trees.asObject(fields)
        .forEach((name, it) -> plain.put(name, value(it, part(schema, name), part(type, name))));
    return plain;
  }

  /** The encoding writes a time as its count, and bytes with a character for each. */
  private Object scalar(Object tree, Schema schema) {
    AvroScalar scalar = AvroScalar.of(schema);
    Kind kind = scalar.type().kind();
    if (tree instanceof String text
        && (schema.getType() == Schema.Type.BYTES || schema.getType() == Schema.Type.FIXED)) {
      byte[] bytes = text.getBytes(ISO_8859_1);
      return kind == Kind.DECIMAL && bytes.length > 0
          ? new BigDecimal(new BigInteger(bytes), scalar.type().scale())
          : ByteText.of(bytes);
    }
    // With event-time.format, a text row's timestamps are read by that option.
    boolean typed = !hasTimeFormat || kind == Kind.DATE || kind == Kind.TIME;
    return typed
            && tree instanceof Leaf.Digits digits
            && scalar.isCount(tree)
            && COUNT.matcher(digits.text()).matches()
        ? scalar.time(Long.parseLong(digits.text()))
        : tree;
  }

  private boolean isWrapper(String name, Object inner, @Nullable ValueType type) {
    if (type != null && type.kind() == Kind.MAP) {
      return name.equals("map") && inner instanceof Map;
    } else if (part(type, name.split("\\.", 2)[0]) != null) {
      return false;
    }
    return switch (name) {
      case "string", "bytes" -> inner instanceof String;
      case "int", "long" -> inner instanceof Leaf.Digits digits && digits.text().indexOf('.') < 0;
      case "float", "double" ->
          inner instanceof Leaf.Digits || inner instanceof Double || "NaN".equals(inner);
      case "boolean" -> inner instanceof Boolean;
      case "array" -> inner instanceof List;
      case "map" -> inner instanceof Map;
      default ->
          (inner instanceof Map || inner instanceof String)
              && (FULL_NAME.matcher(name).matches()
                  || (encoded && type != null && SIMPLE_NAME.matcher(name).matches()));
    };
  }

  /** Returns the first of a schema's branches that is of the tree's kind. */
  private static @Nullable Schema branch(@Nullable Schema schema, Object tree) {
    return schema == null
        ? null
        : AvroSchemas.branches(schema).stream()
            .filter(
                it ->
                    switch (it.getType()) {
                      case RECORD, MAP -> tree instanceof Map;
                      case ARRAY -> tree instanceof List;
                      case NULL -> false;
                      default -> !(tree instanceof Map || tree instanceof List);
                    })
            .findFirst()
            .orElse(null);
  }

  private static @Nullable Schema part(@Nullable Schema schema, String name) {
    if (schema != null && schema.getType() == Schema.Type.MAP) {
      return schema.getValueType();
    }
    Schema.Field field =
        schema != null && schema.getType() == Schema.Type.RECORD ? schema.getField(name) : null;
    return field == null ? null : field.schema();
  }

  private static @Nullable ValueType part(@Nullable ValueType type, String name) {
    if (type == null || type.kind() == Kind.MAP) {
      return type == null ? null : type.child(1);
    }
    for (int i = 0; i < type.names().size(); i++) {
      if (type.names().get(i).equalsIgnoreCase(name)) {
        return type.child(i);
      }
    }
    return null;
  }
}
