package dev.footfall.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Encodes SQL values as bytes. This is part of the savepoint format. Encodings sort, as unsigned
 * bytes, in the same order as their values, and none is a prefix of another of the same type.
 *
 * <p>Text is UTF-8 with one added to each byte, followed by a zero. Each part of an array, map or
 * row starts with 1 if it is NULL, and with 2 otherwise. A zero ends an array or a map.
 */
public final class ValueCodec {
  private static final int END = 0;
  private static final int NULL = 1;
  private static final int PRESENT = 2;
  private static final int NANOS_IN_MILLI = 1_000_000;

  private ValueCodec() {}

  public static void write(ValueType type, Object value, ByteWriter out) {
    switch (type.kind()) {
      case BOOLEAN -> out.write((Boolean) value ? 1 : 0);
      case TINYINT, SMALLINT, INT, BIGINT -> out.writeOrdered(((Number) value).longValue());
      case FLOAT, DOUBLE -> OrderedNumbers.writeDouble(((Number) value).doubleValue(), out);
      case DECIMAL ->
          OrderedNumbers.writeInteger(
              ((BigDecimal) value).setScale(type.scale()).unscaledValue(), out);
      case STRING -> writeText((String) value, out);
      case DATE -> out.writeOrdered(((LocalDate) value).toEpochDay());
      case TIME -> out.writeOrdered(((LocalTime) value).toNanoOfDay());
      case TIMESTAMP -> writeInstant(((LocalDateTime) value).toInstant(ZoneOffset.UTC), out);
      case TIMESTAMP_LTZ -> writeInstant((Instant) value, out);
      case ARRAY -> writeArray(type, (List<?>) value, out);
      case MAP -> writeMap(type, (Map<?, ?>) value, out);
      case ROW -> writeRow(type, (List<?>) value, out);
    }
  }

  public static Object read(ValueType type, ByteReader in) {
    return switch (type.kind()) {
      case BOOLEAN -> in.read() != 0;
      case TINYINT -> (byte) in.readOrdered();
      case SMALLINT -> (short) in.readOrdered();
      case INT -> (int) in.readOrdered();
      case BIGINT -> in.readOrdered();
      case FLOAT -> (float) OrderedNumbers.readDouble(in);
      case DOUBLE -> OrderedNumbers.readDouble(in);
      case DECIMAL -> new BigDecimal(OrderedNumbers.readInteger(in), type.scale());
      case STRING -> readText(in);
      case DATE -> LocalDate.ofEpochDay(in.readOrdered());
      case TIME -> LocalTime.ofNanoOfDay(in.readOrdered());
      case TIMESTAMP -> LocalDateTime.ofInstant(readInstant(in), ZoneOffset.UTC);
      case TIMESTAMP_LTZ -> readInstant(in);
      case ARRAY -> readArray(type, in);
      case MAP -> readMap(type, in);
      case ROW -> readRow(type, in);
    };
  }

  public static void writeNullable(ValueType type, @Nullable Object value, ByteWriter out) {
    out.write(value == null ? NULL : PRESENT);
    if (value != null) {
      write(type, value, out);
    }
  }

  public static @Nullable Object readNullable(ValueType type, ByteReader in) {
    return in.read() == NULL ? null : read(type, in);
  }

  private static void writeText(String text, ByteWriter out) {
    byte[] bytes = text.getBytes(UTF_8);
    for (int i = 0; i < bytes.length; i++) {
      bytes[i]++;
    }
    out.write(bytes).write(END);
  }

  private static String readText(ByteReader in) {
    int length = 0;
    while (in.array()[in.position() + length] != END) {
      length++;
    }
    byte[] bytes = in.read(length);
    in.skip(1);
    for (int i = 0; i < length; i++) {
      bytes[i]--;
    }
    return new String(bytes, UTF_8);
  }

  private static void writeInstant(Instant instant, ByteWriter out) {
    long millis = instant.toEpochMilli();
    out.writeOrdered(millis).writeOrdered(instant.getNano() % NANOS_IN_MILLI);
  }

  private static Instant readInstant(ByteReader in) {
    return Instant.ofEpochMilli(in.readOrdered()).plusNanos(in.readOrdered());
  }

  private static void writeArray(ValueType type, List<?> elements, ByteWriter out) {
    elements.forEach(element -> writeNullable(type.child(0), element, out));
    out.write(END);
  }

  private static List<@Nullable Object> readArray(ValueType type, ByteReader in) {
    List<@Nullable Object> elements = new ArrayList<>();
    while (!takeEnd(in)) {
      elements.add(readNullable(type.child(0), in));
    }
    return elements;
  }

  private static void writeMap(ValueType type, Map<?, ?> map, ByteWriter out) {
    List<byte[]> entries = new ArrayList<>();
    ByteWriter entry = new ByteWriter();
    map.forEach(
        (key, value) -> {
          writeNullable(type.child(0), key, entry.clear());
          writeNullable(type.child(1), value, entry);
          entries.add(entry.toArray());
        });
    entries.sort(Arrays::compareUnsigned);
    entries.forEach(out::write);
    out.write(END);
  }

  private static Map<@Nullable Object, @Nullable Object> readMap(ValueType type, ByteReader in) {
    Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
    while (!takeEnd(in)) {
      map.put(readNullable(type.child(0), in), readNullable(type.child(1), in));
    }
    return map;
  }

  private static void writeRow(ValueType type, List<?> fields, ByteWriter out) {
    for (int i = 0; i < fields.size(); i++) {
      writeNullable(type.child(i), fields.get(i), out);
    }
  }

  private static List<@Nullable Object> readRow(ValueType type, ByteReader in) {
    List<@Nullable Object> fields = new ArrayList<>();
    type.children().forEach(field -> fields.add(readNullable(field, in)));
    return fields;
  }

  private static boolean takeEnd(ByteReader in) {
    boolean end = in.array()[in.position()] == END;
    in.skip(end ? 1 : 0);
    return end;
  }
}
