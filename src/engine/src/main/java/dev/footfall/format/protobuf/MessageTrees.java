package dev.footfall.format.protobuf;

import dev.footfall.event.BadRecord;
import dev.footfall.event.Reason;
import dev.footfall.format.tree.ByteText;
import dev.footfall.format.tree.Leaf;
import dev.footfall.format.tree.SizeBudget;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hbase.thirdparty.com.google.protobuf.ByteString;
import org.apache.hbase.thirdparty.com.google.protobuf.Descriptors.Descriptor;
import org.apache.hbase.thirdparty.com.google.protobuf.Descriptors.EnumValueDescriptor;
import org.apache.hbase.thirdparty.com.google.protobuf.Descriptors.FieldDescriptor;
import org.apache.hbase.thirdparty.com.google.protobuf.Message;
import org.jspecify.annotations.Nullable;

/** Builds the trees of parsed messages. This is the per-event path. */
final class MessageTrees {
  static final String TIMESTAMP = "google.protobuf.Timestamp";
  static final String STRUCT = "google.protobuf.Struct";
  static final String LIST = "google.protobuf.ListValue";
  static final String VALUE = "google.protobuf.Value";

  private final boolean readDefaults;
  private final SizeBudget budget = new SizeBudget();

  MessageTrees(boolean readDefaults) {
    this.readDefaults = readDefaults;
  }

  /** Whether a message only holds its first field, as Int64Value and Struct do. */
  static boolean isWrapper(Descriptor type) {
    return type.getFile().getName().equals("google/protobuf/wrappers.proto")
        || type.getFullName().equals(STRUCT)
        || type.getFullName().equals(LIST);
  }

  /** Whether a field that could be seen to be absent is read as its default. */
  static boolean takesDefault(FieldDescriptor field, boolean readDefaults) {
    return readDefaults
        && field.getJavaType() != FieldDescriptor.JavaType.MESSAGE
        && field.getRealContainingOneof() == null;
  }

  Map<String, @Nullable Object> of(Message record) {
    budget.reset();
    requireKnownEncodings(record);
    return fields(record, 0);
  }

  private Map<String, @Nullable Object> fields(Message message, int depth) {
    int inner = SizeBudget.deeper(depth);
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    for (FieldDescriptor field : message.getDescriptorForType().getFields()) {
      boolean hasDefault = takesDefault(field, readDefaults);
      budget.spend(1, field.getName().length());
      fields.put(
          field.getName(),
          !field.hasPresence() || hasDefault || message.hasField(field)
              ? field(message, field, inner)
              : null);
    }
    return fields;
  }

  private @Nullable Object field(Message message, FieldDescriptor field, int depth) {
    if (!field.isRepeated()) {
      return value(field, message.getField(field), depth);
    }
    int inner = SizeBudget.deeper(depth);
    List<?> repeated = (List<?>) message.getField(field);
    budget.spend(repeated.size(), 0);
    if (field.isMapField()) {
      List<FieldDescriptor> parts = field.getMessageType().getFields();
      Map<String, @Nullable Object> entries = new LinkedHashMap<>();
      for (Object entry : repeated) {
        requireKnownEncodings((Message) entry);
        entries.put(
            String.valueOf(field((Message) entry, parts.get(0), inner)),
            field((Message) entry, parts.get(1), inner));
      }
      return entries;
    }
    List<@Nullable Object> elements = new ArrayList<>(repeated.size());
    repeated.forEach(element -> elements.add(value(field, element, inner)));
    return elements;
  }

  private @Nullable Object value(FieldDescriptor field, Object value, int depth) {
    return switch (field.getType()) {
      case MESSAGE, GROUP -> message((Message) value, depth);
      case UINT32, FIXED32 -> Integer.toUnsignedLong((Integer) value);
      case UINT64, FIXED64 ->
          (Long) value >= 0 ? value : new BigDecimal(Long.toUnsignedString((Long) value));
      case STRING -> counted((String) value);
      case BYTES -> counted(ByteText.of(((ByteString) value).toByteArray()));
      case ENUM -> {
        int number = ((EnumValueDescriptor) value).getNumber();
        EnumValueDescriptor known = field.getEnumType().findValueByNumber(number);
        yield new Leaf.Symbol(
            counted(known == null ? Integer.toString(number) : known.getName()), number);
      }
      default -> value;
    };
  }

  private @Nullable Object message(Message message, int depth) {
    requireKnownEncodings(message);
    Descriptor type = message.getDescriptorForType();
    if (type.getFullName().equals(TIMESTAMP)) {
      return instant(
          (Long) message.getField(type.findFieldByNumber(1)),
          (Integer) message.getField(type.findFieldByNumber(2)));
    } else if (isWrapper(type)) {
      return field(message, type.findFieldByNumber(1), depth);
    } else if (type.getFullName().equals(VALUE)) {
      FieldDescriptor kind = message.getOneofFieldDescriptor(type.getOneofs().get(0));
      return kind == null || kind.getName().equals("null_value")
          ? null
          : field(message, kind, depth);
    }
    return fields(message, depth);
  }

  /** A time that is out of range stays a number, which only a column that reads it rejects. */
  private static Object instant(long seconds, int nanos) {
    try {
      return Instant.ofEpochSecond(seconds, nanos);
    } catch (DateTimeException | ArithmeticException e) {
      return seconds;
    }
  }

  /** The library sets aside a field that comes in another encoding, and gives its default. */
  private static void requireKnownEncodings(Message message) {
    if (message.getUnknownFields().isEmpty()) {
      return;
    }
    for (int number : message.getUnknownFields().asMap().keySet()) {
      FieldDescriptor field = message.getDescriptorForType().findFieldByNumber(number);
      // A value that a proto2 enum does not list is set aside too.
      if (field != null && field.getType() != FieldDescriptor.Type.ENUM) {
        throw new BadRecord(
            Reason.WRONG_TYPE,
            "the field %s was written with another type than the message declares"
                .formatted(field.getFullName()));
      }
    }
  }

  private String counted(String text) {
    budget.spend(0, text.length());
    return text;
  }
}
