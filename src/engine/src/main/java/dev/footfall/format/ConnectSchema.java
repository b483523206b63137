package dev.footfall.format;

import dev.footfall.event.BadRecord;
import dev.footfall.format.tree.Coercion;
import dev.footfall.format.tree.ConnectTypes;
import dev.footfall.format.tree.Leaf;
import dev.footfall.format.tree.Trees;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Gives the values of a JSON record the types that its Kafka Connect schema names. Dates, times and
 * decimals then need no guess, in columns and among the undeclared fields alike.
 */
final class ConnectSchema {
  /** Stands for a missing schema. */
  static final ConnectSchema NONE = new ConnectSchema(tree -> tree, Map.of());

  private static final LocalDateTime EPOCH = LocalDate.EPOCH.atStartOfDay();

  private final UnaryOperator<Object> conversion;
  private final Map<String, ConnectSchema> fields;

  private ConnectSchema(UnaryOperator<Object> conversion, Map<String, ConnectSchema> fields) {
    this.conversion = conversion;
    this.fields = fields;
  }

  /** Takes the tree of the envelope's {@code schema}. */
  static ConnectSchema of(@Nullable Object tree) {
    if (!(tree instanceof Map<?, ?> schema)) {
      return NONE;
    }
    Map<String, ConnectSchema> fields = new HashMap<>();
    if (schema.get("fields") instanceof List<?> all) {
      for (Object field : all) {
        fields.put(String.valueOf(Coercion.object(field).get("field")), of(field));
      }
    }
    return new ConnectSchema(conversion(schema), fields);
  }

  ConnectSchema field(String name) {
    return fields.getOrDefault(name, NONE);
  }

  /** Returns the typed tree, and may change the given one. This is the per-event path. */
  @Nullable Object typed(@Nullable Object tree) {
    if (tree instanceof Map<?, ?> struct) {
      // A VariableScaleDecimal says all about itself, so it can be read with no schema too.
      if (struct.size() == 2
          && struct.get("scale") instanceof Leaf.Digits scale
          && struct.get("value") instanceof String bytes
          && Base64Decimals.isBase64(bytes)) {
        return Base64Decimals.read(bytes, Change.number(scale));
      }
      for (Map.Entry<String, @Nullable Object> field : Trees.asObject(struct).entrySet()) {
        try {
          field.setValue(field(field.getKey()).typed(field.getValue()));
        } catch (BadRecord e) {
          throw e.in(field.getKey());
        }
      }
    }
    return tree == null ? null : conversion.apply(tree);
  }

  private static UnaryOperator<Object> conversion(Map<?, ?> schema) {
    if (schema.get("items") instanceof Map<?, ?> items) {
      ConnectSchema element = of(items);
      return tree ->
          tree instanceof List<?> elements ? elements.stream().map(element::typed).toList() : tree;
    }
    String name = String.valueOf(schema.get("name"));
    if (name.equals(ConnectTypes.DECIMAL) && schema.get("parameters") instanceof Map<?, ?> given) {
      long scale = Change.number(String.valueOf(given.get("scale")));
      return tree -> tree instanceof String bytes ? Base64Decimals.read(bytes, scale) : tree;
    } else if (name.equals(ConnectTypes.ISO_TIMESTAMP)) {
      return tree -> tree instanceof String text ? ConnectTypes.wallClock(text) : tree;
    }
    ConnectTypes.Count count = ConnectTypes.count(name);
    return tree -> count != null && tree instanceof Leaf.Digits digits ? time(count, digits) : tree;
  }

  /** MySQL's TIME may also be a duration, which stays a number. */
  private static Object time(ConnectTypes.Count count, Leaf.Digits digits) {
    LocalDateTime time = EPOCH.plus(Change.number(digits), count.unit());
    return switch (count.kind()) {
      case DATE -> time.toLocalDate();
      case TIME -> time.toLocalDate().equals(LocalDate.EPOCH) ? time.toLocalTime() : digits;
      default -> time;
    };
  }
}
