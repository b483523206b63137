package dev.footfall.feast;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.footfall.value.Finite;
import dev.footfall.value.ValueJson;
import dev.footfall.value.ValueText;
import dev.footfall.value.ValueType;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Writes SQL values as Feast's server writes those of their {@link FeastTypes}. Feast's client
 * infers each value's type from the JSON, so a fractional type always has a decimal point.
 */
final class FeastValues {
  private FeastValues() {}

  /** This is the per-value path. */
  static void write(JsonGenerator json, ValueType type, @Nullable Object value) throws IOException {
    if (value == null || (type.floating() && !Finite.holds(value))) {
      json.writeNull();
      return;
    }
    switch (type.kind()) {
      case FLOAT, DOUBLE -> json.writeNumber(((Number) value).doubleValue());
      case DECIMAL -> {
        BigDecimal decimal = (BigDecimal) value;
        json.writeNumber(decimal.setScale(Math.max(1, decimal.scale())).toPlainString());
      }
      case DATE ->
          json.writeNumber(((LocalDate) value).toEpochSecond(LocalTime.MIDNIGHT, ZoneOffset.UTC));
      case TIMESTAMP -> json.writeNumber(((LocalDateTime) value).toEpochSecond(ZoneOffset.UTC));
      case TIMESTAMP_LTZ -> json.writeNumber(((Instant) value).getEpochSecond());
      case ARRAY -> writeArray(json, type, (List<?>) value);
      case MAP -> writeMap(json, type.child(1), (Map<?, ?>) value);
      case ROW -> writeRow(json, type, (List<?>) value);
      default -> ValueJson.write(json, type, value);
    }
  }

  /** Whether the value is a list or a map with nothing in it, whose type Feast cannot infer. */
  static boolean isEmpty(ValueType type, @Nullable Object value) {
    return !FeastTypes.isJsonText(type)
        && ((value instanceof List<?> list && list.isEmpty())
            || (value instanceof Map<?, ?> map && map.isEmpty()));
  }

  /** Whether Feast's client can read the value: no list in it is empty or holds a NULL. */
  static boolean isReadable(ValueType type, @Nullable Object value) {
    if (value == null || type.scalar() || FeastTypes.isJsonText(type)) {
      return true;
    } else if (value instanceof Map<?, ?> map) {
      return map.values().stream().allMatch(each -> isReadable(type.child(1), each));
    }
    List<?> items = (List<?>) value;
    if (type.kind() == ValueType.Kind.ROW) {
      return IntStream.range(0, items.size())
          .allMatch(field -> isReadable(type.child(field), items.get(field)));
    }
    // NaN and the infinities are written as null.
    return !items.isEmpty()
        && (!type.child(0).floating() || Finite.holds(items))
        && items.stream().allMatch(each -> each != null && isReadable(type.child(0), each));
  }

  private static void writeArray(JsonGenerator json, ValueType type, List<?> items)
      throws IOException {
    if (FeastTypes.isJsonText(type)) {
      json.writeString(ValueJson.format(type, items));
      return;
    }
    json.writeStartArray();
    for (Object item : items) {
      write(json, type.child(0), item);
    }
    json.writeEndArray();
  }

  private static void writeMap(JsonGenerator json, ValueType valueType, Map<?, ?> map)
      throws IOException {
    json.writeStartObject();
    for (Map.Entry<?, ?> entry : map.entrySet()) {
      json.writeFieldName(entry.getKey() == null ? "null" : ValueText.format(entry.getKey()));
      write(json, valueType, entry.getValue());
    }
    json.writeEndObject();
  }

  private static void writeRow(JsonGenerator json, ValueType type, List<?> fields)
      throws IOException {
    json.writeStartObject();
    for (int i = 0; i < fields.size(); i++) {
      json.writeFieldName(type.names().get(i));
      write(json, type.child(i), fields.get(i));
    }
    json.writeEndObject();
  }
}
