package dev.footfall.format.avro;

import dev.footfall.event.Excerpt;
import dev.footfall.format.tree.RecordShape;
import dev.footfall.format.tree.Trees;
import dev.footfall.schema.EventTable;
import dev.footfall.value.ValueType;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.avro.NameValidator;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/** Parses Avro schemas, and derives one from a table's columns. */
final class AvroSchemas {
  private static final int MILLIS = 3;

  private AvroSchemas() {}

  /**
   * Parses a schema as leniently as producers do: odd names and wrong defaults do not matter to a
   * reader. Throws IllegalArgumentException if it cannot.
   */
  static Schema parse(String text, List<String> references) {
    try {
      Schema.Parser parser =
          new Schema.Parser(NameValidator.NO_VALIDATION).setValidateDefaults(false);
      references.forEach(parser::parse);
      return parser.parse(text);
    } catch (RuntimeException | StackOverflowError e) {
      throw new IllegalArgumentException(Excerpt.of(String.valueOf(e.getMessage()), 200), e);
    }
  }

  /**
   * Returns the schema that Flink's Avro formats give these columns if all of them are nullable.
   */
  static Schema derive(EventTable table) {
    return derive(RecordShape.of(table));
  }

  static Schema derive(ValueType row) {
    return parse(Trees.json(describe(row, "org.apache.flink.avro.generated.record")), List.of());
  }

  /** Returns the schemas that a value can have: those of a union, or else the one. */
  static List<Schema> branches(Schema schema) {
    return schema.isUnion() ? schema.getTypes() : List.of(schema);
  }

  private static Object describe(ValueType type, String name) {
    String unit = type.precision() <= MILLIS ? "-millis" : "-micros";
    return switch (type.kind()) {
      case BOOLEAN, FLOAT, DOUBLE, STRING -> type.kind().name().toLowerCase(Locale.ROOT);
      case TINYINT, SMALLINT, INT -> "int";
      case BIGINT -> "long";
      case DECIMAL ->
          Map.of(
              "type",
              "bytes",
              "logicalType",
              "decimal",
              "precision",
              type.precision(),
              "scale",
              type.scale());
      case DATE -> Map.of("type", "int", "logicalType", "date");
      case TIME -> Map.of("type", "int", "logicalType", "time-millis");
      case TIMESTAMP -> Map.of("type", "long", "logicalType", "local-timestamp" + unit);
      case TIMESTAMP_LTZ -> Map.of("type", "long", "logicalType", "timestamp" + unit);
      case ARRAY -> Map.of("type", "array", "items", nullable(type.child(0), name));
      case MAP -> Map.of("type", "map", "values", nullable(type.child(1), name));
      case ROW -> {
        List<Object> fields = new ArrayList<>();
        for (int i = 0; i < type.names().size(); i++) {
          Map<String, @Nullable Object> field = new LinkedHashMap<>();
          field.put("name", type.names().get(i));
          field.put("type", nullable(type.child(i), name + "_" + type.names().get(i)));
          field.put("default", null);
          fields.add(field);
        }
        yield Map.of("type", "record", "name", name, "fields", fields);
      }
    };
  }

  private static Object nullable(ValueType type, String name) {
    return List.of("null", describe(type, name));
  }
}
