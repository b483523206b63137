package dev.footfall.format.avro;

import dev.footfall.event.BadRecord;
import dev.footfall.event.Limits;
import dev.footfall.event.Reason;
import dev.footfall.format.tree.ByteText;
import dev.footfall.format.tree.ConnectTypes;
import dev.footfall.format.tree.SizeBudget;
import dev.footfall.format.tree.Trees;
import dev.footfall.value.ValueType;
import java.io.EOFException;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.avro.Schema;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DatumReader;
import org.apache.avro.io.Decoder;
import org.jspecify.annotations.Nullable;

/**
 * Builds the tree of an Avro value from what Avro's decoder reads. It is used in place of Avro's
 * generic reader, which allocates whatever length a damaged record states. This is the per-event
 * path, so each schema is turned into readers once. An instance is for one thread.
 */
public final class AvroTreeReader implements DatumReader<Object> {
  /** A decimal of this many bytes has about as many digits as {@link Limits#NUMBER_LENGTH}. */
  private static final int DECIMAL_BYTES = 415;

  private interface ValueReader {
    @Nullable Object read(Decoder in, int depth) throws IOException;
  }

  private final SizeBudget budget = new SizeBudget();
  private final Map<String, ValueReader> records = new HashMap<>();
  private final byte[] shortText = new byte[256];
  private ValueReader root = (in, depth) -> null;

  @Override
  public void setSchema(Schema schema) {
    records.clear();
    root = reader(schema);
  }

  /** Returns the tree of a record. Throws {@link BadRecord} for any other value. */
  @Override
  public Map<String, @Nullable Object> read(@Nullable Object reuse, Decoder in) throws IOException {
    return fields(readValue(in));
  }

  /** Returns the tree of any value. */
  @Nullable Object readValue(Decoder in) throws IOException {
    budget.reset();
    return root.read(in, 0);
  }

  static Map<String, @Nullable Object> fields(@Nullable Object tree) {
    if (tree instanceof Map<?, ?> fields) {
      return Trees.asObject(fields);
    }
    throw new BadRecord(Reason.MALFORMED, "the Avro value is not a record");
  }

  private ValueReader reader(Schema schema) {
    return switch (schema.getType()) {
      case RECORD ->
          DebeziumSchemas.isVariableDecimal(schema) ? variableDecimal(schema) : record(schema);
      case ARRAY -> array(reader(schema.getElementType()));
      case MAP -> map(reader(schema.getValueType()));
      case UNION -> {
        List<ValueReader> branches = schema.getTypes().stream().map(this::reader).toList();
        yield (in, depth) -> pick(branches, in.readIndex(), "a union").read(in, depth);
      }
      case ENUM -> (in, depth) -> counted(pick(schema.getEnumSymbols(), in.readEnum(), "an enum"));
      case STRING ->
          DebeziumSchemas.name(schema).equals(ConnectTypes.ISO_TIMESTAMP)
              ? (in, depth) -> ConnectTypes.wallClock(text(in))
              : (in, depth) -> text(in);
      case BYTES, FIXED -> binary(schema);
      case INT, LONG -> integer(schema);
      case FLOAT -> (in, depth) -> in.readFloat();
      case DOUBLE -> (in, depth) -> in.readDouble();
      case BOOLEAN -> (in, depth) -> in.readBoolean();
      case NULL ->
          (in, depth) -> {
            in.readNull();
            return null;
          };
    };
  }

  private ValueReader record(Schema schema) {
    ValueReader known = records.get(schema.getFullName());
    if (known != null) {
      return known;
    }
    String[] names = schema.getFields().stream().map(Schema.Field::name).toArray(String[]::new);
    int nameLengths = String.join("", names).length();
    ValueReader[] readers = new ValueReader[names.length];
    ValueReader record =
        (in, depth) -> {
          int inner = SizeBudget.deeper(depth);
          budget.spend(names.length, nameLengths);
          Map<String, @Nullable Object> fields = new LinkedHashMap<>(names.length * 4 / 3 + 1);
          for (int i = 0; i < names.length; i++) {
            fields.put(names[i], readers[i].read(in, inner));
          }
          return fields;
        };
    // It is known before its fields are, because one of them may have this same type.
    records.put(schema.getFullName(), record);
    Arrays.setAll(readers, i -> reader(schema.getFields().get(i).schema()));
    return record;
  }

  private ValueReader variableDecimal(Schema schema) {
    Schema value = schema.getField("value").schema();
    return (in, depth) -> {
      int scale = in.readInt();
      if (scale < -Limits.NUMBER_LENGTH || scale > Limits.NUMBER_LENGTH) {
        throw new BadRecord(Reason.TOO_LARGE, "a decimal has the scale " + scale);
      }
      byte[] bytes = bytes(value, in);
      budget.spend(0, 3L * bytes.length + Math.abs(scale));
      return decimal(bytes, scale);
    };
  }

  private ValueReader array(ValueReader element) {
    return (in, depth) -> {
      int inner = SizeBudget.deeper(depth);
      List<@Nullable Object> elements = new ArrayList<>();
      for (long block = in.readArrayStart(); block != 0; block = in.arrayNext()) {
        for (long i = 0; i < block; i++) {
          budget.spend(1, 0);
          elements.add(element.read(in, inner));
        }
      }
      return elements;
    };
  }

  private ValueReader map(ValueReader value) {
    return (in, depth) -> {
      int inner = SizeBudget.deeper(depth);
      Map<String, @Nullable Object> entries = new LinkedHashMap<>();
      for (long block = in.readMapStart(); block != 0; block = in.mapNext()) {
        for (long i = 0; i < block; i++) {
          budget.spend(1, 0);
          entries.put(text(in), value.read(in, inner));
        }
      }
      return entries;
    };
  }

  private static ValueReader integer(Schema schema) {
    AvroScalar scalar = AvroScalar.of(schema);
    boolean wide = schema.getType() == Schema.Type.LONG;
    if (scalar.unit() != null) {
      return (in, depth) -> scalar.time(wide ? in.readLong() : in.readInt());
    }
    return wide ? (in, depth) -> in.readLong() : (in, depth) -> in.readInt();
  }

  private ValueReader binary(Schema schema) {
    ValueType type = AvroScalar.of(schema).type();
    boolean uuid = AvroScalar.isUuid(schema);
    return (in, depth) -> {
      byte[] bytes = bytes(schema, in);
      if (type.kind() == ValueType.Kind.DECIMAL) {
        budget.spend(0, 3L * bytes.length + type.scale());
        return decimal(bytes, type.scale());
      } else if (uuid) {
        ByteBuffer halves = ByteBuffer.wrap(bytes);
        return counted(new UUID(halves.getLong(), halves.getLong()).toString());
      }
      return counted(ByteText.of(bytes));
    };
  }

  private static byte[] bytes(Schema schema, Decoder in) throws IOException {
    boolean fixed = schema.getType() == Schema.Type.FIXED;
    if (!fixed && !(in instanceof BinaryDecoder)) {
      return in.readBytes(null).array();
    }
    byte[] bytes = new byte[length(fixed ? schema.getFixedSize() : in.readLong(), in)];
    in.readFixed(bytes);
    return bytes;
  }

  private String text(Decoder in) throws IOException {
    if (!(in instanceof BinaryDecoder)) {
      return counted(in.readString());
    }
    int length = length(in.readLong(), in);
    byte[] bytes = length <= shortText.length ? shortText : new byte[length];
    in.readFixed(bytes, 0, length);
    String text = ByteText.utf8(bytes, length);
    if (text == null) {
      throw new BadRecord(Reason.MALFORMED, "an Avro string is not UTF-8");
    }
    return counted(text);
  }

  private String counted(String text) {
    budget.spend(0, text.length());
    return text;
  }

  /** Checks a length against the bytes that are left, before anything is allocated for it. */
  private static int length(long stated, Decoder in) throws IOException {
    if (stated < 0) {
      throw new IOException("a length is negative");
    } else if (stated
        > (in instanceof BinaryDecoder binary
            ? binary.inputStream().available()
            : Limits.RECORD_BYTES)) {
      throw new EOFException();
    }
    return (int) stated;
  }

  private static BigDecimal decimal(byte[] bytes, int scale) {
    if (bytes.length > DECIMAL_BYTES) {
      throw new BadRecord(
          Reason.TOO_LARGE, "a decimal has more than " + Limits.NUMBER_LENGTH + " digits");
    }
    return new BigDecimal(bytes.length == 0 ? BigInteger.ZERO : new BigInteger(bytes), scale);
  }

  private static <T> T pick(List<T> choices, int index, String of) throws IOException {
    if (index < 0 || index >= choices.size()) {
      throw new IOException(of + " of " + choices.size() + " has the index " + index);
    }
    return choices.get(index);
  }
}
