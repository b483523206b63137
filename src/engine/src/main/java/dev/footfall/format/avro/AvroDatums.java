package dev.footfall.format.avro;

import dev.footfall.event.BadRecord;
import dev.footfall.event.Reason;
import dev.footfall.format.tree.ByteText;
import dev.footfall.format.tree.Coercion;
import dev.footfall.format.tree.Leaf;
import dev.footfall.format.tree.Trees;
import dev.footfall.value.ValueText;
import dev.footfall.value.ValueType;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Conversions;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.jspecify.annotations.Nullable;

/** Converts a tree to the objects that Avro's generic writer takes for a schema. */
final class AvroDatums {
  private static final Conversions.DecimalConversion DECIMALS = new Conversions.DecimalConversion();
  private static final Conversions.UUIDConversion UUIDS = new Conversions.UUIDConversion();

  private final Coercion coercion;

  AvroDatums(ZoneId zone) {
    coercion = new Coercion(zone);
  }

  /** Throws {@link BadRecord} if the schema cannot hold the tree. */
  @Nullable Object of(Schema schema, @Nullable Object tree) {
    if (tree == null || schema.getType() == Schema.Type.NULL) {
      if (!schema.isNullable()) {
        throw new BadRecord(Reason.MISSING_VALUE, "the schema needs a value");
      }
      return null;
    }
    return switch (schema.getType()) {
      case RECORD ->
          DebeziumSchemas.isVariableDecimal(schema)
              ? variableDecimal(schema, tree)
              : record(schema, Coercion.object(tree));
      case UNION -> union(schema, tree);
      case ARRAY -> {
        List<@Nullable Object> elements = new ArrayList<>();
        Coercion.array(tree).forEach(part -> elements.add(of(schema.getElementType(), part)));
        yield elements;
      }
      case MAP -> {
        Map<String, @Nullable Object> entries = new LinkedHashMap<>();
        Coercion.object(tree)
            .forEach((key, part) -> entries.put(key, of(schema.getValueType(), part)));
        yield entries;
      }
      default -> scalar(schema, tree);
    };
  }

  private Object record(Schema schema, Map<String, @Nullable Object> fields) {
    GenericData.Record record = new GenericData.Record(schema);
    for (Schema.Field field : schema.getFields()) {
      Object tree = Trees.field(fields, field.name());
      if (tree == null && DebeziumSchemas.isSource(schema) && !field.schema().isNullable()) {
        // A dump's row comes from no log, but the connector's schema asks where in the log it is.
        tree = field.schema().getType() == Schema.Type.STRING ? "" : 0;
      }
      try {
        record.put(
            field.pos(),
            tree == null && field.hasDefaultValue() && !field.schema().isNullable()
                ? GenericData.get().getDefaultValue(field)
                : of(field.schema(), tree));
      } catch (BadRecord e) {
        throw e.in(field.name());
      }
    }
    return record;
  }

  private static Object variableDecimal(Schema schema, Object tree) {
    try {
      Object value = tree instanceof Leaf.Parsed parsed ? parsed.value() : tree;
      BigDecimal number = new BigDecimal(ValueText.format(value));
      GenericData.Record record = new GenericData.Record(schema);
      record.put("scale", number.scale());
      record.put("value", ByteBuffer.wrap(number.unscaledValue().toByteArray()));
      return record;
    } catch (NumberFormatException e) {
      throw BadRecord.wrongType(Coercion.text(tree), "is not a number");
    }
  }

  /** Takes the most fitting of the branches that can hold the value. */
  private @Nullable Object union(Schema schema, Object tree) {
    List<Schema> branches = new ArrayList<>(schema.getTypes());
    branches.removeIf(Schema::isNullable);
    branches.sort(Comparator.comparingLong(branch -> -fit(branch, tree)));
    BadRecord first = null;
    for (Schema branch : branches) {
      try {
        return of(branch, tree);
      } catch (BadRecord e) {
        first = first == null ? e : first;
      }
    }
    if (first != null) {
      throw first;
    }
    return null;
  }

  /** A record fits by the fields that it has. Text, which holds anything, fits only text. */
  private static long fit(Schema branch, Object tree) {
    Object value = tree instanceof Leaf.Parsed parsed ? parsed.value() : tree;
    if (branch.getType() == Schema.Type.RECORD && value instanceof Map<?, ?> fields) {
      return branch.getFields().stream()
          .filter(field -> Trees.field(fields, field.name()) != null)
          .count();
    }
    return branch.getType() != Schema.Type.STRING ? 0 : value instanceof String ? 1 : -1;
  }

  private Object scalar(Schema schema, Object tree) {
    AvroScalar scalar = AvroScalar.of(schema);
    boolean counted = scalar.isCount(tree);
    Object value = coercion.required(counted ? ValueType.BIGINT : scalar.type(), tree);
    try {
      if (scalar.unit() != null) {
        long count = counted ? (Long) value : scalar.count(value);
        return schema.getType() == Schema.Type.INT
            ? (Object) Math.toIntExact(count)
            : (Object) count;
      }
      return switch (schema.getType()) {
        case ENUM ->
            new GenericData.EnumSymbol(
                schema,
                schema.getEnumSymbols().get(schema.getEnumSymbols().indexOf((String) value)));
        case BYTES ->
            value instanceof BigDecimal number
                ? DECIMALS.toBytes(number, schema, schema.getLogicalType())
                : ByteBuffer.wrap(ByteText.bytes((String) value));
        case FIXED -> fixed(schema, value);
        default -> value;
      };
    } catch (AvroRuntimeException
        | ArithmeticException
        | IllegalArgumentException
        | IndexOutOfBoundsException e) {
      throw BadRecord.wrongType(Coercion.text(tree), "does not fit " + schema);
    }
  }

  private static Object fixed(Schema schema, Object value) {
    if (value instanceof BigDecimal number) {
      return DECIMALS.toFixed(number, schema, schema.getLogicalType());
    } else if (AvroScalar.isUuid(schema)) {
      return UUIDS.toFixed(UUID.fromString((String) value), schema, schema.getLogicalType());
    }
    byte[] bytes = ByteText.bytes((String) value);
    if (bytes.length != schema.getFixedSize()) {
      throw new IllegalArgumentException();
    }
    return new GenericData.Fixed(schema, bytes);
  }
}
