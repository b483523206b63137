package dev.footfall.file;

import dev.footfall.format.tree.ByteText;
import dev.footfall.value.ValueType;
import dev.footfall.value.ValueType.Kind;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.NanoTime;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DateLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.Float16LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.MapLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.UUIDLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/**
 * Maps a Parquet field to a {@link ValueType}, and reads the field's values as values of that type.
 */
record ParquetField(ValueType type, boolean repeated, Getter getter) {
  private static final long JULIAN_EPOCH_DAY = 2_440_588;

  /** Reads one occurrence of a field of a group. */
  interface Getter {
    Object get(Group group, int field, int index);
  }

  static ParquetField of(Type field) {
    ParquetField one =
        field.isPrimitive() ? primitive(field.asPrimitiveType()) : group(field.asGroupType());
    return field.isRepetition(Type.Repetition.REPEATED)
        ? new ParquetField(ValueType.array(one.type), true, one.getter)
        : one;
  }

  @Nullable Object read(Group group, int field) {
    int count = group.getFieldRepetitionCount(field);
    if (repeated) {
      return IntStream.range(0, count).mapToObj(index -> getter.get(group, field, index)).toList();
    }
    return count == 0 ? null : getter.get(group, field, 0);
  }

  private static ParquetField group(GroupType type) {
    List<ParquetField> parts = type.getFields().stream().map(ParquetField::of).toList();
    LogicalTypeAnnotation logicalType = type.getLogicalTypeAnnotation();
    if (logicalType == null || parts.size() != 1 || !parts.get(0).repeated) {
      return single(
          ValueType.row(
              type.getFields().stream().map(Type::getName).toList(),
              parts.stream().map(ParquetField::type).toList()),
          (group, field, index) ->
              IntStream.range(0, parts.size())
                  .mapToObj(i -> parts.get(i).read(group.getGroup(field, index), i))
                  .toList());
    }
    // A list or a map is a group around a repeated entry, which is usually a group itself.
    ParquetField entries = parts.get(0);
    ValueType entry = entries.type.child(0);
    Getter all =
        (group, field, index) ->
            Objects.requireNonNull(entries.read(group.getGroup(field, index), 0));
    if (logicalType instanceof MapLogicalTypeAnnotation && entry.children().size() == 2) {
      return single(
          ValueType.map(entry.child(0), entry.child(1)),
          (group, field, index) -> map((List<?>) all.get(group, field, index)));
    }
    return entry.names().size() == 1
        ? single(
            ValueType.array(entry.child(0)),
            (group, field, index) ->
                ((List<?>) all.get(group, field, index))
                    .stream().map(it -> ((List<?>) it).get(0)).toList())
        : single(entries.type, all);
  }

  private static Object map(List<?> entries) {
    Map<Object, @Nullable Object> map = new LinkedHashMap<>();
    entries.forEach(entry -> map.put(((List<?>) entry).get(0), ((List<?>) entry).get(1)));
    return map;
  }

  private static ParquetField primitive(PrimitiveType type) {
    LogicalTypeAnnotation logicalType = type.getLogicalTypeAnnotation();
    ParquetField plain = physical(type);
    if (logicalType instanceof DecimalLogicalTypeAnnotation decimal) {
      return single(
          ValueType.decimal(decimal.getPrecision(), decimal.getScale()),
          (group, field, index) ->
              plain.type.integral()
                  ? BigDecimal.valueOf(
                      ((Number) plain.getter.get(group, field, index)).longValue(),
                      decimal.getScale())
                  : new BigDecimal(
                      new BigInteger(group.getBinary(field, index).getBytes()),
                      decimal.getScale()));
    } else if (logicalType instanceof DateLogicalTypeAnnotation) {
      return plain.as(ValueType.of(Kind.DATE), LocalDate::ofEpochDay);
    } else if (logicalType instanceof TimeLogicalTypeAnnotation time) {
      return plain.as(
          ValueType.of(Kind.TIME, 3, 0),
          count ->
              LocalTime.MIDNIGHT.plus(count, unit(time.getUnit())).truncatedTo(ChronoUnit.MILLIS));
    } else if (logicalType instanceof TimestampLogicalTypeAnnotation time) {
      ChronoUnit unit = unit(time.getUnit());
      int digits = unit == ChronoUnit.MILLIS ? 3 : unit == ChronoUnit.MICROS ? 6 : 9;
      return time.isAdjustedToUTC()
          ? plain.as(
              ValueType.of(Kind.TIMESTAMP_LTZ, digits, 0), count -> Instant.EPOCH.plus(count, unit))
          : plain.as(
              ValueType.of(Kind.TIMESTAMP, digits, 0),
              count -> LocalDate.EPOCH.atStartOfDay().plus(count, unit));
    } else if (logicalType instanceof IntLogicalTypeAnnotation whole
        && !whole.isSigned()
        && whole.getBitWidth() >= Integer.SIZE) {
      return whole.getBitWidth() == Integer.SIZE
          ? plain.as(ValueType.BIGINT, bits -> Integer.toUnsignedLong((int) bits))
          : plain.as(ValueType.decimal(20, 0), bits -> new BigDecimal(Long.toUnsignedString(bits)));
    } else if (logicalType instanceof Float16LogicalTypeAnnotation) {
      return single(
          ValueType.of(Kind.FLOAT),
          (group, field, index) ->
              Float.valueOf(type.stringifier().stringify(group.getBinary(field, index))));
    } else if (logicalType instanceof UUIDLogicalTypeAnnotation) {
      return single(
          ValueType.STRING,
          (group, field, index) -> type.stringifier().stringify(group.getBinary(field, index)));
    }
    return plain;
  }

  private static ParquetField physical(PrimitiveType type) {
    return switch (type.getPrimitiveTypeName()) {
      case BOOLEAN -> single(ValueType.BOOLEAN, Group::getBoolean);
      case INT32 -> single(ValueType.INT, Group::getInteger);
      case INT64 -> single(ValueType.BIGINT, Group::getLong);
      case FLOAT -> single(ValueType.of(Kind.FLOAT), Group::getFloat);
      case DOUBLE -> single(ValueType.DOUBLE, Group::getDouble);
      case BINARY, FIXED_LEN_BYTE_ARRAY ->
          single(
              ValueType.STRING,
              (group, field, index) ->
                  text(group.getBinary(field, index), type.getLogicalTypeAnnotation() != null));
      // INT96 is Spark's default timestamp type.
      case INT96 ->
          single(
              ValueType.of(Kind.TIMESTAMP_LTZ, 9, 0),
              (group, field, index) -> {
                NanoTime time = NanoTime.fromBinary(group.getInt96(field, index));
                return Instant.EPOCH
                    .plus(time.getJulianDay() - JULIAN_EPOCH_DAY, ChronoUnit.DAYS)
                    .plusNanos(time.getTimeOfDayNanos());
              });
    };
  }

  private static String text(Binary binary, boolean declaredText) {
    byte[] bytes = binary.getBytes();
    String text = declaredText ? ByteText.utf8(bytes, bytes.length) : null;
    return text == null ? ByteText.of(bytes) : text;
  }

  private static ChronoUnit unit(LogicalTypeAnnotation.TimeUnit unit) {
    return ChronoUnit.valueOf(unit.name());
  }

  private ParquetField as(ValueType target, LongFunction<Object> value) {
    return single(
        target,
        (group, field, index) ->
            value.apply(((Number) getter.get(group, field, index)).longValue()));
  }

  private static ParquetField single(ValueType type, Getter getter) {
    return new ParquetField(type, false, getter);
  }
}
