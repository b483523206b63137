package dev.footfall.format.avro;

import dev.footfall.event.Limits;
import dev.footfall.format.tree.ConnectTypes;
import dev.footfall.format.tree.Leaf;
import dev.footfall.value.ValueType;
import dev.footfall.value.ValueType.Kind;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.temporal.ChronoUnit;
import java.time.temporal.Temporal;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * What an Avro schema that holds one value means in SQL. A logical type that is not known, or that
 * annotates the wrong type, is ignored, as Avro's specification says.
 *
 * @param unit what the number of a date, a time or a timestamp counts, and otherwise null
 */
record AvroScalar(ValueType type, @Nullable ChronoUnit unit) {
  private static final LocalDateTime LOCAL_EPOCH = LocalDate.EPOCH.atStartOfDay();

  static AvroScalar of(Schema schema) {
    ConnectTypes.Count count = ConnectTypes.count(DebeziumSchemas.name(schema));
    if (count != null) {
      int digits =
          switch (count.unit()) {
            case MILLIS -> 3;
            case MICROS -> 6;
            case NANOS -> 9;
            default -> 0;
          };
      return new AvroScalar(ValueType.of(count.kind(), digits, 0), count.unit());
    } else if (schema.getLogicalType() instanceof LogicalTypes.Decimal decimal
        && decimal.getScale() <= Limits.NUMBER_LENGTH) {
      return new AvroScalar(ValueType.decimal(decimal.getPrecision(), decimal.getScale()), null);
    }
    return switch (logicalName(schema)) {
      case "date" -> new AvroScalar(ValueType.of(Kind.DATE), ChronoUnit.DAYS);
      case "time-millis" -> timed(Kind.TIME, 3);
      case "time-micros" -> timed(Kind.TIME, 6);
      case "timestamp-millis" -> timed(Kind.TIMESTAMP_LTZ, 3);
      case "timestamp-micros" -> timed(Kind.TIMESTAMP_LTZ, 6);
      case "timestamp-nanos" -> timed(Kind.TIMESTAMP_LTZ, 9);
      case "local-timestamp-millis" -> timed(Kind.TIMESTAMP, 3);
      case "local-timestamp-micros" -> timed(Kind.TIMESTAMP, 6);
      case "local-timestamp-nanos" -> timed(Kind.TIMESTAMP, 9);
      default -> new AvroScalar(plain(schema.getType()), null);
    };
  }

  static boolean isUuid(Schema schema) {
    return logicalName(schema).equals("uuid");
  }

  /** Returns the time that a number stands for, or the number if it is no time of day. */
  Object time(long count) {
    ChronoUnit counted = Objects.requireNonNull(unit);
    return switch (type.kind()) {
      case TIMESTAMP_LTZ -> Instant.EPOCH.plus(count, counted);
      case TIMESTAMP -> LOCAL_EPOCH.plus(count, counted);
      case DATE -> LocalDate.ofEpochDay(count);
      default ->
          count < 0 || count > counted.between(LocalTime.MIN, LocalTime.MAX)
              ? (Object) count
              : LocalTime.MIN.plus(count, counted);
    };
  }

  /** The inverse of {@link #time}. */
  long count(Object time) {
    Temporal start =
        switch (type.kind()) {
          case TIMESTAMP_LTZ -> Instant.EPOCH;
          case TIMESTAMP -> LOCAL_EPOCH;
          case DATE -> LocalDate.EPOCH;
          default -> LocalTime.MIN;
        };
    ChronoUnit counted = Objects.requireNonNull(unit);
    if (counted == ChronoUnit.DAYS) {
      return counted.between(start, (Temporal) time);
    }
    // The JDK counts microseconds through nanoseconds, which overflow after 292 years.
    Duration since = Duration.between(start, (Temporal) time);
    long nanos = counted.getDuration().toNanos();
    return Math.addExact(
        Math.multiplyExact(since.getSeconds(), TimeUnit.SECONDS.toNanos(1) / nanos),
        since.getNano() / nanos);
  }

  /** Whether a tree is a whole number that can count this time's unit. A date may be yyyyMMdd. */
  boolean isCount(Object tree) {
    return unit != null
        && (tree instanceof Leaf.Digits || tree instanceof String)
        && tree.toString().matches(unit == ChronoUnit.DAYS ? "-?\\d{1,7}" : "-?\\d{1,19}");
  }

  private static String logicalName(Schema schema) {
    return schema.getLogicalType() == null ? "" : schema.getLogicalType().getName();
  }

  private static AvroScalar timed(Kind kind, int digits) {
    return new AvroScalar(
        ValueType.of(kind, digits, 0),
        digits == 3 ? ChronoUnit.MILLIS : digits == 6 ? ChronoUnit.MICROS : ChronoUnit.NANOS);
  }

  private static ValueType plain(Schema.Type type) {
    return switch (type) {
      case BOOLEAN -> ValueType.BOOLEAN;
      case INT -> ValueType.INT;
      case LONG -> ValueType.BIGINT;
      case FLOAT -> ValueType.of(Kind.FLOAT);
      case DOUBLE -> ValueType.DOUBLE;
      default -> ValueType.STRING;
    };
  }
}
