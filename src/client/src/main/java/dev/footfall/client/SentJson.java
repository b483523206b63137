package dev.footfall.client;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.footfall.FootfallException;
import dev.footfall.event.Limits;
import dev.footfall.value.ValueJson;
import dev.footfall.value.ValueText;
import java.io.IOException;
import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.time.OffsetDateTime;
import java.time.ZonedDateTime;
import java.time.temporal.Temporal;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Writes a request's body from Java values. The server knows the types, and converts them. */
final class SentJson {
  private SentJson() {}

  static String body(Map<String, ?> context, List<?> rows) {
    return ValueJson.object(
        json -> {
          json.writeFieldName("context");
          write(json, context);
          json.writeFieldName("rows");
          write(json, rows);
        });
  }

  private static void write(JsonGenerator json, @Nullable Object value) throws IOException {
    if (value == null) {
      json.writeNull();
    } else if (value instanceof Boolean flag) {
      json.writeBoolean(flag);
    } else if (value instanceof Number number) {
      writeNumber(json, number);
    } else if (value instanceof Map<?, ?> map) {
      json.writeStartObject();
      for (Map.Entry<?, ?> entry : map.entrySet()) {
        json.writeFieldName(entry.getKey() == null ? "null" : text(json, entry.getKey()));
        write(json, entry.getValue());
      }
      json.writeEndObject();
    } else if (value instanceof Collection<?> || value.getClass().isArray()) {
      Object items = value instanceof Collection<?> collection ? collection.toArray() : value;
      json.writeStartArray();
      for (int i = 0; i < Array.getLength(items); i++) {
        write(json, Array.get(items, i));
      }
      json.writeEndArray();
    } else {
      json.writeString(text(json, value));
    }
  }

  private static void writeNumber(JsonGenerator json, Number number) throws IOException {
    if (Double.isNaN(number.doubleValue())) {
      // It would be written as the text NaN, which a STRING column keeps.
      json.writeNull();
    } else if (number instanceof Float single) {
      json.writeNumber(single);
    } else if (number instanceof Double wide) {
      json.writeNumber(wide);
    } else if (number instanceof BigDecimal decimal && decimal.scale() < 0) {
      // The server takes 1.5E+12 for a number that a spreadsheet has shortened.
      json.writeNumber(
          decimal.scale() < -Limits.NUMBER_LENGTH ? decimal.toString() : decimal.toPlainString());
    } else {
      json.writeNumber(number.toString());
    }
  }

  private static String text(JsonGenerator json, Object value) {
    if (value instanceof ZonedDateTime time) {
      return time.toInstant().toString();
    } else if (value instanceof OffsetDateTime time) {
      return time.toInstant().toString();
    } else if (value instanceof Enum<?> constant) {
      return constant.name();
    } else if (value instanceof CharSequence
        || value instanceof Character
        || value instanceof Number
        || value instanceof Boolean
        || value instanceof Temporal
        || value instanceof UUID) {
      return ValueText.format(value);
    }
    throw new FootfallException(
        "Cannot send the %s at %s. Use a String, a Number, a java.time object, a List or a Map."
            .formatted(value.getClass().getName(), json.getOutputContext().pathAsPointer()));
  }
}
