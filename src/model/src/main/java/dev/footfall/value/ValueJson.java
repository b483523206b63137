package dev.footfall.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamWriteConstraints;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Converts SQL values to and from JSON, for output and for the HBase cells of arrays, maps and
 * rows. Times are ISO 8601, decimals have no exponent, and a ROW is an object. JSON has no numbers
 * for NaN and the infinities, so they are written as null. Stored cells may hold them as strings,
 * which are still read.
 */
public final class ValueJson {
  /**
   * The JSON factory. Jackson's size limits are lifted, because every stored value must be
   * readable. Its table of field names is disabled, because a map's keys are users' data: the table
   * would retain them, and would fail if many of their hashes collided.
   */
  public static final JsonFactory JSON =
      new JsonFactoryBuilder()
          .characterEscapes(new TerminalEscapes())
          .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNameLength(Integer.MAX_VALUE)
                  .maxStringLength(Integer.MAX_VALUE)
                  .maxNumberLength(Integer.MAX_VALUE)
                  .maxNestingDepth(Integer.MAX_VALUE)
                  .build())
          .streamWriteConstraints(
              StreamWriteConstraints.builder().maxNestingDepth(Integer.MAX_VALUE).build())
          .build();

  private static final String NULL_KEY = "null";

  /** Something that writes JSON. */
  @FunctionalInterface
  public interface Content {
    void writeTo(JsonGenerator json) throws IOException;
  }

  private ValueJson() {}

  /** Returns the content as one line of JSON, with all control characters escaped. */
  public static String line(Content content) {
    StringWriter text = new StringWriter();
    try (JsonGenerator json = JSON.createGenerator(text)) {
      content.writeTo(json);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text.toString();
  }

  /** Returns one line of JSON: an object with the fields that the content writes. */
  public static String object(Content fields) {
    return line(
        json -> {
          json.writeStartObject();
          fields.writeTo(json);
          json.writeEndObject();
        });
  }

  public static String format(ValueType type, @Nullable Object value) {
    return line(json -> write(json, type, value));
  }

  public static void writeField(
      JsonGenerator json, String name, ValueType type, @Nullable Object value) throws IOException {
    json.writeFieldName(name);
    write(json, type, value);
  }

  public static void write(JsonGenerator json, ValueType type, @Nullable Object value)
      throws IOException {
    write(json, type, value, false);
  }

  /** Like {@link #write}, but writes NaN and the infinities as strings, which read back. */
  public static void writeExactly(JsonGenerator json, ValueType type, @Nullable Object value)
      throws IOException {
    write(json, type, value, true);
  }

  private static void write(
      JsonGenerator json, ValueType type, @Nullable Object value, boolean exact)
      throws IOException {
    if (value == null || (!exact && type.floating() && !Finite.holds(value))) {
      json.writeNull();
      return;
    }
    switch (type.kind()) {
      case BOOLEAN -> json.writeBoolean((Boolean) value);
      case TINYINT, SMALLINT, INT, BIGINT -> json.writeNumber(((Number) value).longValue());
      case FLOAT -> json.writeNumber((float) value);
      case DOUBLE -> json.writeNumber((double) value);
      case DECIMAL -> json.writeNumber(ValueText.format(value));
      case ARRAY -> writeArray(json, type.child(0), (List<?>) value, exact);
      case MAP -> writeMap(json, type.child(1), (Map<?, ?>) value, exact);
      case ROW -> writeRow(json, type, (List<?>) value, exact);
      default -> json.writeString(ValueText.format(value));
    }
  }

  /** Parses the UTF-8 bytes of a text that {@link #format} wrote. */
  public static @Nullable Object parse(ValueType type, byte[] text) throws IOException {
    return parse(type, new String(text, UTF_8));
  }

  public static @Nullable Object parse(ValueType type, String text) throws IOException {
    try (JsonParser json = JSON.createParser(text)) {
      json.nextToken();
      return read(json, type);
    }
  }

  private static void writeArray(
      JsonGenerator json, ValueType element, List<?> values, boolean exact) throws IOException {
    json.writeStartArray();
    for (Object value : values) {
      write(json, element, value, exact);
    }
    json.writeEndArray();
  }

  private static void writeMap(
      JsonGenerator json, ValueType valueType, Map<?, ?> map, boolean exact) throws IOException {
    json.writeStartObject();
    for (Map.Entry<?, ?> entry : map.entrySet()) {
      String key = entry.getKey() == null ? NULL_KEY : ValueText.format(entry.getKey());
      json.writeFieldName(key);
      write(json, valueType, entry.getValue(), exact);
    }
    json.writeEndObject();
  }

  private static void writeRow(JsonGenerator json, ValueType type, List<?> fields, boolean exact)
      throws IOException {
    json.writeStartObject();
    for (int i = 0; i < fields.size(); i++) {
      json.writeFieldName(type.names().get(i));
      write(json, type.child(i), fields.get(i), exact);
    }
    json.writeEndObject();
  }

  /** Reads the value that starts at the current token, as {@link #write} wrote it. */
  public static @Nullable Object read(JsonParser json, ValueType type) throws IOException {
    if (json.hasToken(JsonToken.VALUE_NULL)) {
      return null;
    }
    return switch (type.kind()) {
      case ARRAY -> readArray(json, type.child(0));
      case MAP -> readMap(json, type.child(0), type.child(1));
      case ROW -> readRow(json, type);
      default -> {
        expect(json, json.hasCurrentToken() && json.currentToken().isScalarValue());
        yield ValueText.parse(type, json.getText());
      }
    };
  }

  private static Object readArray(JsonParser json, ValueType element) throws IOException {
    expect(json, json.isExpectedStartArrayToken());
    List<@Nullable Object> values = new ArrayList<>();
    while (json.nextToken() != JsonToken.END_ARRAY) {
      values.add(read(json, element));
    }
    return values;
  }

  private static Object readMap(JsonParser json, ValueType keyType, ValueType valueType)
      throws IOException {
    expect(json, json.isExpectedStartObjectToken());
    Map<@Nullable Object, @Nullable Object> map = new LinkedHashMap<>();
    for (String key = json.nextFieldName(); key != null; key = json.nextFieldName()) {
      boolean isNull = key.equals(NULL_KEY) && keyType.kind() != ValueType.Kind.STRING;
      json.nextToken();
      map.put(isNull ? null : ValueText.parse(keyType, key), read(json, valueType));
    }
    return map;
  }

  private static Object readRow(JsonParser json, ValueType type) throws IOException {
    expect(json, json.isExpectedStartObjectToken());
    Object[] fields = new Object[type.names().size()];
    List<@Nullable Object> row = new ArrayList<>(Arrays.asList(fields));
    for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
      int field = type.names().indexOf(name);
      expect(json, field >= 0);
      json.nextToken();
      row.set(field, read(json, type.child(field)));
    }
    return row;
  }

  private static void expect(JsonParser json, boolean fits) throws JsonParseException {
    if (!fits) {
      throw new JsonParseException(json, "JSON of another type");
    }
  }
}
