package dev.footfall.format;

import dev.footfall.event.BadRecord;
import dev.footfall.event.Envelope;
import dev.footfall.event.Reason;
import dev.footfall.event.SentValue;
import dev.footfall.event.text.FormatOptions;
import dev.footfall.format.tree.ByteText;
import dev.footfall.format.tree.Coercion;
import dev.footfall.format.tree.Leaf;
import dev.footfall.format.tree.Trees;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.Metadata;
import dev.footfall.value.ValueType;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.ZoneId;
import java.time.temporal.Temporal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Converts between the values of metadata columns and a record's {@link Envelope}. */
final class Envelopes {
  private Envelopes() {}

  /** Returns the tree that a metadata column reads. */
  static @Nullable Object read(Envelope envelope, ColumnReader column, KeyFields keys) {
    String source = column.source();
    Envelope.Place place = envelope.place();
    byte[] key = envelope.key();
    try {
      return switch (source) {
        case Metadata.TOPIC -> place == null ? null : place.topic();
        case Metadata.PARTITION -> place == null ? null : place.partition();
        case Metadata.OFFSET -> place == null ? null : place.offset();
        case Metadata.TIMESTAMP -> time(envelope.timestamp(), column.type());
        case Metadata.HEADERS -> headers(envelope);
        case Metadata.KEY -> key == null ? null : KeyFields.text(key);
        case Metadata.BINARY_KEY -> key == null ? null : number(key, column.type());
        default ->
            source.startsWith(Metadata.HEADER)
                ? Trees.field(headers(envelope), source.substring(Metadata.HEADER.length()))
                : key == null
                    ? null
                    : keys.read(key, source.substring(Metadata.KEY_FIELD.length()));
      };
    } catch (BadRecord e) {
      throw e.in(column.name());
    }
  }

  /** Returns the envelope from which a table's metadata columns would read these cells. */
  static Envelope write(
      EventTable table, @Nullable Object[] cells, @Nullable SentValue[] sent, KeyFields keys) {
    byte[] key = null;
    Map<String, @Nullable Object> keyFields = new LinkedHashMap<>();
    Map<String, @Nullable Object> headers = new LinkedHashMap<>();
    long timestamp = Envelope.NO_TIMESTAMP;
    for (int i = 0; i < table.fields().size(); i++) {
      EventTable.Field field = table.fields().get(i);
      String source = field.source();
      Object cell = cells[i];
      if (cell == null || !field.isMetadata()) {
        continue;
      }
      SentValue text = sent[i];
      Object tree =
          text == null || !field.type().scalar()
              ? Trees.of(field.type(), cell)
              : text.json() ? new Leaf.Digits(text.text()) : text.text();
      if (source.equals(Metadata.KEY)) {
        key = bytes(tree);
      } else if (source.equals(Metadata.BINARY_KEY)) {
        key =
            Arrays.copyOfRange(
                ByteBuffer.allocate(Long.BYTES).putLong(((Number) cell).longValue()).array(),
                Long.BYTES - width(field.type()),
                Long.BYTES);
      } else if (source.startsWith(Metadata.KEY_FIELD)) {
        boolean typed = text != null && cell instanceof Temporal && FormatOptions.hasAvroKey(table);
        Trees.put(
            keyFields,
            source.substring(Metadata.KEY_FIELD.length()),
            typed ? new Leaf.Parsed(cell, String.valueOf(tree)) : tree);
      } else if (source.equals(Metadata.HEADERS)) {
        Coercion.object(Objects.requireNonNull(tree)).forEach(headers::putIfAbsent);
      } else if (source.startsWith(Metadata.HEADER)) {
        headers.put(source.substring(Metadata.HEADER.length()), tree);
      } else if (source.equals(Metadata.TIMESTAMP)) {
        timestamp = Math.max(Envelope.NO_TIMESTAMP, millis(cell, table.zone()));
      }
    }
    List<Envelope.Header> written = new ArrayList<>();
    headers.forEach((name, value) -> written.add(new Envelope.Header(name, bytes(value))));
    written.removeIf(header -> header.name().startsWith(Envelope.OWN_HEADERS));
    return new Envelope(
        keyFields.isEmpty() ? key : keys.write(keyFields), written, timestamp, null);
  }

  /** Of several headers with one name, the last counts. */
  static Map<String, @Nullable Object> headers(Envelope envelope) {
    Map<String, @Nullable Object> headers = new LinkedHashMap<>();
    for (Envelope.Header header : envelope.headers()) {
      byte[] value = header.value();
      headers.put(header.name(), value == null ? null : ByteText.of(value));
    }
    return headers;
  }

  private static @Nullable Object time(long millis, ValueType type) {
    return millis < 0 ? null : type.integral() ? (Object) millis : Instant.ofEpochMilli(millis);
  }

  private static long millis(Object time, ZoneId zone) {
    return time instanceof Long millis
        ? millis
        : ((Instant) new Coercion(zone).required(Coercion.INSTANT, time)).toEpochMilli();
  }

  private static long number(byte[] key, ValueType type) {
    if (key.length != width(type)) {
      throw new BadRecord(
          Reason.WRONG_TYPE,
          "the key has %s bytes, and a raw %s has %s; if the key is text, read it with METADATA FROM 'key'"
              .formatted(key.length, type, width(type)));
    }
    return new BigInteger(key).longValue();
  }

  private static int width(ValueType integer) {
    return switch (integer.kind()) {
      case TINYINT -> Byte.BYTES;
      case SMALLINT -> Short.BYTES;
      case INT -> Integer.BYTES;
      default -> Long.BYTES;
    };
  }

  private static byte @Nullable [] bytes(@Nullable Object tree) {
    return tree == null ? null : ByteText.bytes(Coercion.text(tree));
  }
}
