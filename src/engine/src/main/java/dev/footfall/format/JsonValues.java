package dev.footfall.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.footfall.event.BadRecord;
import dev.footfall.event.Reason;
import dev.footfall.event.SentValue;
import dev.footfall.event.text.ScalarParser;
import dev.footfall.schema.EventTable;
import dev.footfall.value.ValueType;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A parser over a record's bytes that reads JSON values as SQL values. */
final class JsonValues implements AutoCloseable {
  private static final int SAFE_LONG_LENGTH = 18;

  private final byte[] bytes;
  private final JsonParser parser;
  // Of the last column read: its text, and whether an array, map or row has lost any of that.
  private @Nullable SentValue sent;
  private boolean changedInside;
  private boolean skippedField;

  JsonValues(byte[] bytes) throws IOException {
    this.bytes = bytes;
    this.parser = JsonSyntax.PARSERS.createParser(bytes);
  }

  /** Reads a text that is one JSON value. */
  static @Nullable Object parse(byte[] json, ColumnReader slot) {
    try (JsonValues values = new JsonValues(json)) {
      values.parser.nextToken();
      Object value = values.read(slot.type(), slot.scalars());
      values.requireEnd();
      return value;
    } catch (IOException e) {
      throw JsonSyntax.explain(e);
    }
  }

  JsonParser parser() {
    return parser;
  }

  /** Reads the column whose value starts at the current token. This is the per-event path. */
  @Nullable Object readColumn(ColumnReader slot) throws IOException {
    changedInside = false;
    skippedField = false;
    if (slot.type().scalar() || !parser.currentToken().isStructStart()) {
      return read(slot.type(), slot.scalars());
    }
    int start = start();
    Object value = read(slot.type(), slot.scalars());
    sent =
        changedInside || skippedField
            ? new SentValue(text(start, (int) parser.currentLocation().getByteOffset()), true)
            : null;
    return value;
  }

  /** The last column's text; null where its value is sure to give that back. */
  @Nullable SentValue sent() {
    return sent;
  }

  /** Whether the last column has a ROW that left out one of the record's fields. */
  boolean skippedField() {
    return skippedField;
  }

  private @Nullable Object read(ValueType type, ScalarParser scalars) throws IOException {
    sent = null;
    return switch (parser.currentToken()) {
      case VALUE_NULL -> null;
      case VALUE_NUMBER_INT -> integer(type, scalars);
      case VALUE_NUMBER_FLOAT -> number(type, scalars);
      case START_ARRAY, START_OBJECT -> structure(type, scalars);
      default -> string(wellFormed(parser.getText()), type, scalars);
    };
  }

  private @Nullable Object string(String text, ValueType type, ScalarParser scalars) {
    sent = type.kind() == ValueType.Kind.STRING ? null : new SentValue(text, false);
    return scalars.fromText(text, type);
  }

  private @Nullable Object number(ValueType type, ScalarParser scalars) throws IOException {
    sent = new SentValue(parser.getText(), true);
    return scalars.fromNumber(parser.getText(), type);
  }

  /** Notes whether a part of an array, map or row, which has just been read, has lost its text. */
  private @Nullable Object part(@Nullable Object value) {
    changedInside |= sent != null && !sent.isUsualFor(value, EventTable.Format.JSON);
    sent = null;
    return value;
  }

  /** Where the current token starts. */
  int start() {
    return (int) parser.currentTokenLocation().getByteOffset();
  }

  /** Passes over the value at the current token, and gives the offset just after it. */
  int skip() throws IOException {
    parser.skipChildren();
    parser.finishToken();
    return (int) parser.currentLocation().getByteOffset();
  }

  /** Passes over the value at the current token, and gives it as it was written. */
  byte[] verbatim() throws IOException {
    int start = start();
    return Arrays.copyOfRange(bytes, start, skip());
  }

  String text(int start, int end) {
    return new String(bytes, start, end - start, UTF_8);
  }

  void requireEnd() throws IOException {
    if (parser.nextToken() != null) {
      throw new BadRecord(Reason.MALFORMED, "more follows the JSON value; send one a record");
    }
  }

  @Override
  public void close() throws IOException {
    parser.close();
  }

  private @Nullable Object integer(ValueType type, ScalarParser scalars) throws IOException {
    boolean direct = type.integral() || type.kind() == ValueType.Kind.TIMESTAMP_LTZ;
    if (!direct || parser.getTextLength() > SAFE_LONG_LENGTH) {
      return number(type, scalars);
    }
    long number = parser.getLongValue();
    Object value = scalars.fromLong(number, type);
    if (value instanceof Instant time
        && (time.getEpochSecond() != number / 1_000
            || time.getNano() != number % 1_000 * 1_000_000)) {
      sent = new SentValue(parser.getText(), true);
    }
    return value;
  }

  private Object structure(ValueType type, ScalarParser scalars) throws IOException {
    boolean array = parser.currentToken() == JsonToken.START_ARRAY;
    if (array && type.kind() == ValueType.Kind.ARRAY) {
      return array(type, scalars);
    } else if (!array && type.kind() == ValueType.Kind.MAP) {
      return map(type, scalars);
    } else if (!array && type.kind() == ValueType.Kind.ROW) {
      return row(type, scalars);
    }
    String json = text(start(), skip());
    if (type.kind() != ValueType.Kind.STRING) {
      throw BadRecord.wrongType(json, "is not " + type);
    }
    return json;
  }

  private Object array(ValueType type, ScalarParser scalars) throws IOException {
    List<@Nullable Object> elements = new ArrayList<>();
    while (parser.nextToken() != JsonToken.END_ARRAY) {
      elements.add(part(read(type.child(0), scalars)));
    }
    return elements;
  }

  private Object map(ValueType type, ScalarParser scalars) throws IOException {
    Map<Object, @Nullable Object> entries = new LinkedHashMap<>();
    for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
      Object key = part(string(wellFormed(name), type.child(0), scalars));
      if (key == null) {
        throw BadRecord.wrongType(name, "is not a key of " + type);
      }
      parser.nextToken();
      entries.put(key, part(read(type.child(1), scalars)));
    }
    return entries;
  }

  private Object row(ValueType type, ScalarParser scalars) throws IOException {
    @Nullable Object[] fields = new Object[type.names().size()];
    for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
      int index = type.names().indexOf(name);
      for (int i = 0; index < 0 && i < fields.length; i++) {
        if (fields[i] == null && type.names().get(i).equalsIgnoreCase(name)) {
          index = i;
        }
      }
      parser.nextToken();
      if (index < 0) {
        skippedField = true;
        parser.skipChildren();
      } else {
        fields[index] = part(read(type.child(index), scalars));
      }
    }
    return Arrays.asList(fields);
  }

  /** An escape can spell half a character, which would be stored as a question mark. */
  private static String wellFormed(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (Character.isSurrogate(text.charAt(i))) {
        if (!UTF_8.newEncoder().canEncode(text)) {
          throw new BadRecord(Reason.MALFORMED, "the text has half of a surrogate pair");
        }
        break;
      }
    }
    return text;
  }
}
