package dev.footfall.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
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

/**
 * Reads the JSON values in a record's bytes as SQL values. It also captures a value's original text
 * if the SQL value may have lost some of it (see {@link SentValue}).
 */
final class JsonValues implements AutoCloseable {
  private static final int SAFE_LONG_LENGTH = 18;

  private final byte[] bytes;
  private final JsonParser parser;
  // These describe the last column that was read: its original text, whether parsing changed a part
  // of an array, map or row, and whether a row skipped a field.
  private @Nullable SentValue sent;
  private boolean changedInside;
  private boolean skippedField;

  JsonValues(byte[] bytes) throws IOException {
    this(bytes, JsonSyntax.PARSERS);
  }

  JsonValues(byte[] bytes, JsonFactory parsers) throws IOException {
    this.bytes = bytes;
    this.parser = parsers.createParser(bytes);
  }

  /** Reads a text that is one JSON value. */
  static @Nullable Object parse(byte[] json, ColumnReader column) {
    try (JsonValues values = new JsonValues(json)) {
      values.parser.nextToken();
      Object value = values.read(column.type(), column.scalars());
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
  @Nullable Object readColumn(ColumnReader column) throws IOException {
    changedInside = false;
    skippedField = false;
    if (column.type().scalar() || !parser.currentToken().isStructStart()) {
      return read(column.type(), column.scalars());
    }
    int start = start();
    Object value = read(column.type(), column.scalars());
    sent =
        changedInside || skippedField
            ? new SentValue(text(start, (int) parser.currentLocation().getByteOffset()), true)
            : null;
    return value;
  }

  /**
   * Returns the last column's original text, or null if its value is sure to reproduce that text.
   */
  @Nullable SentValue sent() {
    return sent;
  }

  /** Whether the last column has a ROW that left out one of the record's fields. */
  boolean skippedField() {
    return skippedField;
  }

  /** Like {@link #readColumn}, for a caller that has no use for the original text. */
  @Nullable Object read(ValueType type, ScalarParser scalars) throws IOException {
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

  /** Records whether parsing changed the part of an array, map or row that has just been read. */
  private @Nullable Object part(@Nullable Object value) {
    changedInside |= sent != null && !sent.isUsualFor(value, EventTable.Format.JSON);
    sent = null;
    return value;
  }

  /** Returns the byte offset at which the current token starts. */
  int start() {
    return (int) parser.currentTokenLocation().getByteOffset();
  }

  /** Skips the value at the current token, and returns the offset just after it. */
  int skip() throws IOException {
    parser.skipChildren();
    parser.finishToken();
    return (int) parser.currentLocation().getByteOffset();
  }

  /** Skips the value at the current token, and returns its bytes as they were written. */
  byte[] verbatim() throws IOException {
    int start = start();
    return Arrays.copyOfRange(bytes, start, skip());
  }

  /** Returns the value between two byte offsets, as standard JSON. */
  String text(int start, int end) {
    return JsonSyntax.standard(new String(bytes, start, end - start, UTF_8));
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

  /**
   * Rejects an unpaired surrogate, which an escape can produce and which would be stored as "?".
   */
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
