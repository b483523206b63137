package dev.footfall.store.hbase;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.footfall.value.ValueJson;
import dev.footfall.value.ValueType;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * Converts between a value and the bytes of its cell. Scalars are encoded as Flink's HBase
 * connector encodes them, other types as JSON, and NULL as an empty cell.
 *
 * <p>An empty string is an empty cell too, because the connector would show any marker bytes as
 * text. Profile rows and event rows each record separately which of the two an empty cell means.
 */
public final class CellCodec {
  public static final byte[] EMPTY = new byte[0];

  private static final int NANOS_PER_MILLI = 1_000_000;

  private CellCodec() {}

  public static byte[] encode(ValueType type, @Nullable Object value) {
    if (value == null) {
      return EMPTY;
    }
    return switch (type.kind()) {
      case BOOLEAN -> Bytes.toBytes((boolean) value);
      case TINYINT -> new byte[] {(byte) value};
      case SMALLINT -> Bytes.toBytes((short) value);
      case INT -> Bytes.toBytes((int) value);
      case BIGINT -> Bytes.toBytes((long) value);
      case FLOAT -> Bytes.toBytes((float) value);
      case DOUBLE -> Bytes.toBytes((double) value);
      case DECIMAL -> Bytes.toBytes((BigDecimal) value);
      case STRING -> ((String) value).getBytes(UTF_8);
      case DATE -> Bytes.toBytes((int) ((LocalDate) value).toEpochDay());
      case TIME -> Bytes.toBytes(((LocalTime) value).get(ChronoField.MILLI_OF_DAY));
      case TIMESTAMP -> encodeInstant(((LocalDateTime) value).toInstant(ZoneOffset.UTC));
      case TIMESTAMP_LTZ -> encodeInstant((Instant) value);
      case ARRAY, MAP, ROW -> ValueJson.format(type, value).getBytes(UTF_8);
    };
  }

  /** Decodes a cell. Throws IllegalArgumentException if it cannot be a value of this type. */
  public static @Nullable Object decode(ValueType type, byte[] cell) {
    if (cell.length == 0) {
      return null;
    }
    try {
      ByteBuffer bytes = ByteBuffer.wrap(cell);
      Object value = read(type, bytes);
      if (bytes.hasRemaining()) {
        throw new IllegalArgumentException("Too long for " + type);
      }
      return value;
    } catch (IOException | BufferUnderflowException | DateTimeException e) {
      throw new IllegalArgumentException("Not a " + type, e);
    }
  }

  private static @Nullable Object read(ValueType type, ByteBuffer cell) throws IOException {
    return switch (type.kind()) {
      case BOOLEAN -> cell.get() != 0;
      case TINYINT -> cell.get();
      case SMALLINT -> cell.getShort();
      case INT -> cell.getInt();
      case BIGINT -> cell.getLong();
      case FLOAT -> cell.getFloat();
      case DOUBLE -> cell.getDouble();
      case DECIMAL -> readDecimal(cell);
      case STRING -> new String(rest(cell), UTF_8);
      case DATE -> LocalDate.ofEpochDay(cell.getInt());
      case TIME -> LocalTime.ofNanoOfDay((long) cell.getInt() * NANOS_PER_MILLI);
      case TIMESTAMP -> LocalDateTime.ofInstant(readInstant(cell), ZoneOffset.UTC);
      case TIMESTAMP_LTZ -> readInstant(cell);
      case ARRAY, MAP, ROW -> ValueJson.parse(type, rest(cell));
    };
  }

  /**
   * Writes epoch milliseconds. Any remaining nanoseconds follow in four bytes, which {@code
   * Bytes.toLong} ignores.
   */
  private static byte[] encodeInstant(Instant instant) {
    byte[] millis = Bytes.toBytes(instant.toEpochMilli());
    int nanos = instant.get(ChronoField.NANO_OF_SECOND) % NANOS_PER_MILLI;
    return nanos == 0 ? millis : Bytes.add(millis, Bytes.toBytes(nanos));
  }

  private static Instant readInstant(ByteBuffer cell) {
    Instant instant = Instant.ofEpochMilli(cell.getLong());
    return cell.hasRemaining() ? instant.plusNanos(cell.getInt()) : instant;
  }

  private static BigDecimal readDecimal(ByteBuffer cell) {
    int scale = cell.getInt();
    // The bytes of another type could give a huge scale, which would print as gigabytes of zeros.
    if (scale < 0 || scale > Byte.MAX_VALUE) {
      throw new IllegalArgumentException("No DECIMAL has the scale " + scale);
    }
    return new BigDecimal(new BigInteger(rest(cell)), scale);
  }

  private static byte[] rest(ByteBuffer cell) {
    byte[] rest = new byte[cell.remaining()];
    cell.get(rest);
    return rest;
  }
}
