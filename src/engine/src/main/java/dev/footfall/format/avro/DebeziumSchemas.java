package dev.footfall.format.avro;

import dev.footfall.format.tree.ConnectTypes;
import java.util.Objects;
import org.apache.avro.Schema;

/**
 * Makes the Kafka Connect types in an Avro schema count. Only a table in Debezium's format asks for
 * this: to any other, such a field is the number or the record that Avro says it is.
 */
public final class DebeziumSchemas {
  private static final String CONNECT_NAME = "connect.name";
  private static final String MARK = "footfall.connect-name";

  private DebeziumSchemas() {}

  /** Marks the schema and its parts, and returns it. */
  public static Schema marked(Schema schema) {
    if (schema.isUnion()) {
      schema.getTypes().forEach(DebeziumSchemas::marked);
    } else if (schema.getProp(MARK) == null) {
      schema.addProp(MARK, Objects.toString(schema.getProp(CONNECT_NAME), schema.getFullName()));
      switch (schema.getType()) {
        case RECORD -> schema.getFields().forEach(field -> marked(field.schema()));
        case ARRAY -> marked(schema.getElementType());
        case MAP -> marked(schema.getValueType());
        default -> {}
      }
    }
    return schema;
  }

  /** Returns the Connect name of a marked schema, and empty text for any other. */
  static String name(Schema schema) {
    return Objects.toString(schema.getProp(MARK), "");
  }

  static boolean isVariableDecimal(Schema schema) {
    return name(schema).equals(ConnectTypes.VARIABLE_DECIMAL);
  }

  /** Whether the schema is that of a connector's {@code source} block. */
  static boolean isSource(Schema schema) {
    return name(schema).startsWith("io.debezium.connector.") && name(schema).endsWith(".Source");
  }
}
