package dev.footfall.batch.training;

import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import dev.footfall.value.ValueCodec;
import dev.footfall.value.ValueType;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Encodes the values that a view's expressions will read, so that they see what they would in the
 * server. {@link ValueCodec} sorts a map's entries and drops the sign of a zero, and functions such
 * as {@code MAP_VALUES} and {@code ATAN2} can tell.
 */
final class ExactValues {
  private ExactValues() {}

  static void write(ValueType type, @Nullable Object value, ByteWriter out) {
    out.write(value == null ? 0 : 1);
    if (value instanceof Number number && type.floating()) {
      out.writeFixed(Double.doubleToRawLongBits(number.doubleValue()), Double.BYTES);
    } else if (value instanceof List<?> parts) {
      out.writeUnsigned(parts.size());
      int index = 0;
      for (Object part : parts) {
        write(typeOfPart(type, index++), part, out);
      }
    } else if (value instanceof Map<?, ?> map) {
      out.writeUnsigned(map.size());
      map.forEach(
          (key, part) -> {
            write(type.child(0), key, out);
            write(type.child(1), part, out);
          });
    } else if (value != null) {
      ValueCodec.write(type, value, out);
    }
  }

  static @Nullable Object read(ValueType type, ByteReader in) {
    if (in.read() == 0) {
      return null;
    }
    return switch (type.kind()) {
      case FLOAT -> (float) Double.longBitsToDouble(in.readFixed(Double.BYTES));
      case DOUBLE -> Double.longBitsToDouble(in.readFixed(Double.BYTES));
      case ARRAY, ROW -> readParts(type, in);
      case MAP -> readMap(type, in);
      default -> ValueCodec.read(type, in);
    };
  }

  private static Object readParts(ValueType type, ByteReader in) {
    int count = in.readCount();
    List<@Nullable Object> parts = new ArrayList<>(count);
    for (int i = 0; i < count; i++) {
      parts.add(read(typeOfPart(type, i), in));
    }
    return parts;
  }

  private static Object readMap(ValueType type, ByteReader in) {
    Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
    for (int left = in.readCount(); left > 0; left--) {
      map.put(read(type.child(0), in), read(type.child(1), in));
    }
    return map;
  }

  private static ValueType typeOfPart(ValueType type, int index) {
    return type.child(type.kind() == ValueType.Kind.ROW ? index : 0);
  }
}
