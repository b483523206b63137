package dev.footfall.format.avro;

import dev.footfall.FootfallException;
import dev.footfall.format.registry.RegisteredSchema;
import dev.footfall.format.tree.Coercion;
import dev.footfall.schema.Column;
import dev.footfall.value.ValueType;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * Gives the fields of an Avro record the SQL types that hold them. What SQL has no type for, such
 * as a record inside itself or a union of text and numbers, is a STRING.
 */
public final class AvroTypes {
  private static final int MAX_DECIMAL_DIGITS = 38;

  /** Bounds the work, because a schema that uses each record twice doubles with every level. */
  private static final int MAX_RECORDS = 10_000;

  private final Set<String> enclosing = new HashSet<>();
  private int records;

  private AvroTypes() {}

  /** Throws a {@link FootfallException} unless the schema is that of an Avro record. */
  public static List<Column> columns(RegisteredSchema registered) {
    if (!registered.isAvro()) {
      throw new FootfallException(
          "Schema %s is %s, not Avro.".formatted(registered.id(), registered.type()));
    }
    try {
      return columns(AvroSchemas.parse(registered.text(), registered.references()));
    } catch (IllegalArgumentException e) {
      throw new FootfallException(
          "Schema %s cannot be used: %s".formatted(registered.id(), e.getMessage()), e);
    }
  }

  /** Throws IllegalArgumentException unless the schema is that of a record. */
  public static List<Column> columns(Schema schema) {
    ValueType row = new AvroTypes().type(schema);
    if (row.kind() != ValueType.Kind.ROW) {
      throw new IllegalArgumentException(
          "its values are of type " + schema.getType().getName() + ", not records with fields");
    }
    return IntStream.range(0, row.names().size())
        .mapToObj(i -> new Column(row.names().get(i), row.child(i)))
        .toList();
  }

  /**
   * Returns the text of the default of the field at a path, or null unless it is text or a number.
   */
  public static @Nullable String defaultAt(Schema schema, String path) {
    for (Schema branch : AvroSchemas.branches(schema)) {
      String found =
          switch (branch.getType()) {
            case ARRAY -> defaultAt(branch.getElementType(), path);
            case RECORD ->
                branch.getFields().stream()
                    .flatMap(field -> Stream.ofNullable(defaultAt(field, path)))
                    .findFirst()
                    .orElse(null);
            default -> null;
          };
      if (found != null) {
        return found;
      }
    }
    return null;
  }

  private static @Nullable String defaultAt(Schema.Field field, String path) {
    String prefix = field.name() + ".";
    if (path.regionMatches(true, 0, prefix, 0, prefix.length())) {
      return defaultAt(field.schema(), path.substring(prefix.length()));
    }
    Object value = field.name().equalsIgnoreCase(path) ? field.defaultVal() : null;
    return value instanceof Number || value instanceof String ? Coercion.text(value) : null;
  }

  private ValueType type(Schema schema) {
    return switch (schema.getType()) {
      case RECORD -> DebeziumSchemas.isVariableDecimal(schema) ? ValueType.DOUBLE : row(schema);
      case ARRAY -> ValueType.array(type(schema.getElementType()));
      case MAP -> ValueType.map(ValueType.STRING, type(schema.getValueType()));
      case UNION ->
          schema.getTypes().stream()
              .filter(branch -> !branch.isNullable())
              .map(this::type)
              .reduce(AvroTypes::common)
              .orElse(ValueType.STRING);
      default -> {
        ValueType type = AvroScalar.of(schema).type();
        yield type.precision() > MAX_DECIMAL_DIGITS ? ValueType.STRING : type;
      }
    };
  }

  private ValueType row(Schema schema) {
    if (schema.getFields().isEmpty()
        || ++records > MAX_RECORDS
        || !enclosing.add(schema.getFullName())) {
      return ValueType.STRING;
    }
    List<ValueType> types = schema.getFields().stream().map(field -> type(field.schema())).toList();
    enclosing.remove(schema.getFullName());
    return ValueType.row(schema.getFields().stream().map(Schema.Field::name).toList(), types);
  }

  /** Returns a type that holds two branches of a union. Two records give the fields of both. */
  private static ValueType common(ValueType one, ValueType other) {
    if (one.kind() == ValueType.Kind.ROW && other.kind() == ValueType.Kind.ROW) {
      Map<String, ValueType> fields = new LinkedHashMap<>();
      for (ValueType row : List.of(one, other)) {
        for (int i = 0; i < row.names().size(); i++) {
          fields.merge(row.names().get(i), row.child(i), AvroTypes::common);
        }
      }
      return ValueType.row(List.copyOf(fields.keySet()), List.copyOf(fields.values()));
    } else if (one.equals(other)) {
      return one;
    } else if (one.numeric() && other.numeric()) {
      return one.integral() && other.integral() ? ValueType.BIGINT : ValueType.DOUBLE;
    }
    return ValueType.STRING;
  }
}
