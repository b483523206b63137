package dev.footfall.sql;

import dev.footfall.value.ValueType;
import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/**
 * Converts between Footfall's values and Flink's. Footfall holds an ARRAY or a ROW as a list,
 * whereas Flink uses a Java array or a {@link Row}.
 */
public final class FlinkValues {
  private FlinkValues() {}

  /** Converts a value to the Java class that Flink expects for {@link FlinkTypes#toFlink}. */
  public static @Nullable Object toFlink(ValueType type, @Nullable Object value) {
    if (value == null) {
      return null;
    }
    return switch (type.kind()) {
      case ARRAY -> toArray(type.child(0), (List<?>) value);
      case MAP -> convertMap(type, (Map<?, ?>) value, FlinkValues::toFlink);
      case ROW -> toRow(type, (List<?>) value);
      default -> value;
    };
  }

  /** The inverse of {@link #toFlink}. */
  public static @Nullable Object fromFlink(ValueType type, @Nullable Object value) {
    if (value == null) {
      return null;
    }
    return switch (type.kind()) {
      // Some of Flink's functions, such as ROUND, return a scale other than their type's.
      case DECIMAL -> ((BigDecimal) value).setScale(type.scale(), RoundingMode.HALF_UP);
      case ARRAY ->
          fromArray(
              type.child(0), value instanceof List<?> list ? list.toArray() : (Object[]) value);
      case MAP -> convertMap(type, (Map<?, ?>) value, FlinkValues::fromFlink);
      case ROW -> fromRow(type, (Row) value);
      default -> value;
    };
  }

  private static Object toArray(ValueType element, List<?> values) {
    Class<?> elementClass = FlinkTypes.toFlink(element).getConversionClass();
    @Nullable Object[] array = (Object[]) Array.newInstance(elementClass, values.size());
    for (int i = 0; i < values.size(); i++) {
      array[i] = toFlink(element, values.get(i));
    }
    return array;
  }

  private static List<@Nullable Object> fromArray(ValueType element, Object[] array) {
    List<@Nullable Object> values = new ArrayList<>(array.length);
    for (Object value : array) {
      values.add(fromFlink(element, value));
    }
    return values;
  }

  private static Row toRow(ValueType type, List<?> fields) {
    Row row = new Row(fields.size());
    for (int i = 0; i < fields.size(); i++) {
      row.setField(i, toFlink(type.child(i), fields.get(i)));
    }
    return row;
  }

  private static List<@Nullable Object> fromRow(ValueType type, Row row) {
    List<@Nullable Object> fields = new ArrayList<>(row.getArity());
    for (int i = 0; i < row.getArity(); i++) {
      fields.add(fromFlink(type.child(i), row.getField(i)));
    }
    return fields;
  }

  private static Map<@Nullable Object, @Nullable Object> convertMap(
      ValueType type,
      Map<?, ?> map,
      BiFunction<ValueType, @Nullable Object, @Nullable Object> convert) {
    Map<@Nullable Object, @Nullable Object> converted = new LinkedHashMap<>();
    map.forEach(
        (key, value) ->
            converted.put(convert.apply(type.child(0), key), convert.apply(type.child(1), value)));
    return converted;
  }
}
