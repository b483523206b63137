package dev.footfall.format.protobuf;

import dev.footfall.event.BadRecord;
import dev.footfall.event.Reason;
import dev.footfall.format.tree.ByteText;
import dev.footfall.format.tree.Coercion;
import dev.footfall.format.tree.Leaf;
import dev.footfall.format.tree.Trees;
import dev.footfall.value.ValueType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import org.apache.hbase.thirdparty.com.google.protobuf.ByteString;
import org.apache.hbase.thirdparty.com.google.protobuf.Descriptors.Descriptor;
import org.apache.hbase.thirdparty.com.google.protobuf.Descriptors.EnumValueDescriptor;
import org.apache.hbase.thirdparty.com.google.protobuf.Descriptors.FieldDescriptor;
import org.apache.hbase.thirdparty.com.google.protobuf.DynamicMessage;
import org.jspecify.annotations.Nullable;

/**
 * Converts trees to messages. Every method throws {@link BadRecord} for a value that does not fit.
 */
final class TreeMessages {
  private static final ValueType UNSIGNED = ValueType.decimal(20, 0);

  private final Coercion coercion;
  private final String nullString;

  /** Takes the text that stands for NULL among the strings of an array or a map. */
  TreeMessages(ZoneId zone, String nullString) {
    coercion = new Coercion(zone);
    this.nullString = nullString;
  }

  DynamicMessage message(Descriptor type, @Nullable Object tree) {
    DynamicMessage.Builder message = DynamicMessage.newBuilder(type);
    if (type.getFullName().equals(MessageTrees.VALUE)) {
      set(message, type.findFieldByName(kindOf(tree)), tree == null ? 0 : tree);
    } else if (tree == null) {
      return message.buildPartial();
    } else if (type.getFullName().equals(MessageTrees.TIMESTAMP)) {
      Instant time = (Instant) coercion.required(Coercion.INSTANT, tree);
      message.setField(type.findFieldByNumber(1), time.getEpochSecond());
      message.setField(type.findFieldByNumber(2), time.getNano());
    } else if (MessageTrees.isWrapper(type)) {
      set(message, type.findFieldByNumber(1), tree);
    } else {
      type.getFields().forEach(field -> setFrom(Coercion.object(tree), message, field));
    }
    return message.buildPartial();
  }

  private void setFrom(
      Map<String, @Nullable Object> fields, DynamicMessage.Builder message, FieldDescriptor field) {
    Object own = Trees.field(fields, field.getName());
    Object tree = own == null ? Trees.field(fields, field.getJsonName()) : own;
    try {
      if (tree != null) {
        set(message, field, tree);
      } else if (field.isRequired()) {
        throw new BadRecord(Reason.MISSING_VALUE, "the message needs a value");
      }
    } catch (BadRecord e) {
      throw e.in(field.getName());
    }
  }

  private void set(DynamicMessage.Builder message, FieldDescriptor field, Object tree) {
    if (field.isMapField()) {
      List<FieldDescriptor> parts = field.getMessageType().getFields();
      Coercion.object(tree)
          .forEach(
              (key, part) ->
                  message.addRepeatedField(
                      field,
                      DynamicMessage.newBuilder(field.getMessageType())
                          .setField(parts.get(0), value(parts.get(0), key))
                          .setField(parts.get(1), value(parts.get(1), part))
                          .buildPartial()));
    } else if (field.isRepeated()) {
      Coercion.array(tree)
          .forEach(element -> message.addRepeatedField(field, value(field, element)));
    } else {
      message.setField(field, value(field, tree));
    }
  }

  private Object value(FieldDescriptor field, @Nullable Object tree) {
    if (field.getJavaType() == FieldDescriptor.JavaType.MESSAGE) {
      return message(field.getMessageType(), tree);
    } else if (tree == null) {
      return switch (field.getJavaType()) {
        case STRING -> nullString;
        case ENUM -> field.getEnumType().getValues().get(0);
        case BYTE_STRING -> ByteString.EMPTY;
        default -> value(field, 0);
      };
    }
    return switch (field.getType()) {
      case INT32, SINT32, SFIXED32 -> coercion.required(ValueType.INT, tree);
      case INT64, SINT64, SFIXED64 -> coercion.required(ValueType.BIGINT, tree);
      case UINT32, FIXED32 -> unsigned(tree, Integer.SIZE).intValue();
      case UINT64, FIXED64 -> unsigned(tree, Long.SIZE).longValue();
      case FLOAT -> coercion.required(ValueType.of(ValueType.Kind.FLOAT), tree);
      case DOUBLE -> coercion.required(ValueType.DOUBLE, tree);
      case BOOL -> coercion.required(ValueType.BOOLEAN, tree);
      case BYTES -> ByteString.copyFrom(ByteText.bytes(Coercion.text(tree)));
      case ENUM -> symbol(field, Coercion.text(tree));
      default -> Coercion.text(tree);
    };
  }

  private BigInteger unsigned(Object tree, int bits) {
    BigInteger number = ((BigDecimal) coercion.required(UNSIGNED, tree)).toBigInteger();
    if (number.signum() < 0 || number.bitLength() > bits) {
      throw BadRecord.wrongType(number.toString(), "does not fit uint" + bits);
    }
    return number;
  }

  private static EnumValueDescriptor symbol(FieldDescriptor field, String text) {
    EnumValueDescriptor symbol =
        text.matches("-?\\d{1,9}")
            ? field.getEnumType().findValueByNumber(Integer.parseInt(text))
            : field.getEnumType().findValueByName(text);
    if (symbol == null) {
      throw BadRecord.wrongType(text, "is not a value of " + field.getEnumType().getFullName());
    }
    return symbol;
  }

  /** Names the field of a {@code google.protobuf.Value} that holds the tree. */
  private static String kindOf(@Nullable Object tree) {
    Object value = tree instanceof Leaf.Parsed parsed ? parsed.value() : tree;
    if (value instanceof Map || value instanceof List) {
      return value instanceof Map ? "struct_value" : "list_value";
    } else if (value instanceof Number || value instanceof Leaf.Digits) {
      return "number_value";
    }
    return value == null ? "null_value" : value instanceof Boolean ? "bool_value" : "string_value";
  }
}
