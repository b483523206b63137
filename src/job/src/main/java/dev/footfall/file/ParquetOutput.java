package dev.footfall.file;

import dev.footfall.schema.Column;
import dev.footfall.value.ValueType;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeUnit;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Types;
import org.jspecify.annotations.Nullable;

/**
 * Writes Parquet with Snappy compression and the standard logical types. Timestamps are stored in
 * microseconds.
 */
final class ParquetOutput implements OutputTable.Format {
  private final List<Column> columns;
  private final MessageType schema;
  private final ParquetWriter<Group> writer;

  ParquetOutput(Path file, List<Column> columns) throws IOException {
    this.columns = columns;
    schema =
        new MessageType(
            "row",
            columns.stream()
                .map(column -> field(column.name(), column.type(), Type.Repetition.OPTIONAL))
                .toList());
    writer =
        ExampleParquetWriter.builder(new LocalOutputFile(file))
            .withType(schema)
            .withWriteMode(ParquetFileWriter.Mode.OVERWRITE)
            .withCompressionCodec(CompressionCodecName.SNAPPY)
            .build();
  }

  @Override
  public void write(@Nullable Object[] row) throws IOException {
    Group group = new SimpleGroup(schema);
    for (int i = 0; i < row.length; i++) {
      add(group, i, columns.get(i).type(), row[i]);
    }
    writer.write(group);
  }

  @Override
  public void close() throws IOException {
    writer.close();
  }

  private static Type field(String name, ValueType type, Type.Repetition repetition) {
    BiFunction<PrimitiveTypeName, @Nullable LogicalTypeAnnotation, Type> of =
        (physical, logicalType) ->
            Types.primitive(physical, repetition).as(logicalType).named(name);
    return switch (type.kind()) {
      case BOOLEAN -> of.apply(PrimitiveTypeName.BOOLEAN, null);
      case TINYINT, SMALLINT, INT -> of.apply(PrimitiveTypeName.INT32, null);
      case BIGINT -> of.apply(PrimitiveTypeName.INT64, null);
      case FLOAT -> of.apply(PrimitiveTypeName.FLOAT, null);
      case DOUBLE -> of.apply(PrimitiveTypeName.DOUBLE, null);
      case DECIMAL ->
          of.apply(
              PrimitiveTypeName.BINARY,
              LogicalTypeAnnotation.decimalType(type.scale(), type.precision()));
      case STRING -> of.apply(PrimitiveTypeName.BINARY, LogicalTypeAnnotation.stringType());
      case DATE -> of.apply(PrimitiveTypeName.INT32, LogicalTypeAnnotation.dateType());
      case TIME ->
          of.apply(PrimitiveTypeName.INT32, LogicalTypeAnnotation.timeType(false, TimeUnit.MILLIS));
      case TIMESTAMP, TIMESTAMP_LTZ ->
          of.apply(
              PrimitiveTypeName.INT64,
              LogicalTypeAnnotation.timestampType(
                  type.kind() == ValueType.Kind.TIMESTAMP_LTZ, TimeUnit.MICROS));
      case ARRAY ->
          Types.list(repetition)
              .element(field("element", type.child(0), Type.Repetition.OPTIONAL))
              .named(name);
      case MAP ->
          Types.map(repetition)
              .key(field("key", type.child(0), Type.Repetition.REQUIRED))
              .value(field("value", type.child(1), Type.Repetition.OPTIONAL))
              .named(name);
      case ROW ->
          Types.buildGroup(repetition)
              .addFields(
                  IntStream.range(0, type.names().size())
                      .mapToObj(
                          i -> field(type.names().get(i), type.child(i), Type.Repetition.OPTIONAL))
                      .toArray(Type[]::new))
              .named(name);
    };
  }

  private static void add(Group group, int field, ValueType type, @Nullable Object value) {
    if (value == null) {
      return;
    }
    switch (type.kind()) {
      case BOOLEAN -> group.add(field, (boolean) value);
      case TINYINT, SMALLINT, INT -> group.add(field, ((Number) value).intValue());
      case BIGINT -> group.add(field, (long) value);
      case FLOAT -> group.add(field, (float) value);
      case DOUBLE -> group.add(field, (double) value);
      case DECIMAL ->
          group.add(
              field,
              Binary.fromConstantByteArray(
                  ((BigDecimal) value).setScale(type.scale()).unscaledValue().toByteArray()));
      case STRING -> group.add(field, (String) value);
      case DATE -> group.add(field, (int) ((LocalDate) value).toEpochDay());
      case TIME -> group.add(field, ((LocalTime) value).get(ChronoField.MILLI_OF_DAY));
      case TIMESTAMP -> group.add(field, micros(((LocalDateTime) value).toInstant(ZoneOffset.UTC)));
      case TIMESTAMP_LTZ -> group.add(field, micros((Instant) value));
      case ARRAY, MAP, ROW -> addParts(group.addGroup(field), type, value);
    }
  }

  /**
   * Writes the contents of an array, map or row. A map entry with a NULL key is left out, because
   * Parquet does not allow one.
   */
  private static void addParts(Group parts, ValueType type, Object value) {
    if (value instanceof Map<?, ?> map) {
      map.forEach(
          (key, item) -> {
            if (key != null) {
              Group entry = parts.addGroup(0);
              add(entry, 0, type.child(0), key);
              add(entry, 1, type.child(1), item);
            }
          });
    } else if (type.kind() == ValueType.Kind.ARRAY) {
      ((List<?>) value).forEach(item -> add(parts.addGroup(0), 0, type.child(0), item));
    } else {
      for (int i = 0; i < type.names().size(); i++) {
        add(parts, i, type.child(i), ((List<?>) value).get(i));
      }
    }
  }

  private static long micros(Instant instant) {
    return instant.getEpochSecond() * 1_000_000 + instant.get(ChronoField.MICRO_OF_SECOND);
  }
}
