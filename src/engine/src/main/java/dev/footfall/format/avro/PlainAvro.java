package dev.footfall.format.avro;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.footfall.FootfallException;
import dev.footfall.event.BadRecord;
import dev.footfall.event.Reason;
import dev.footfall.event.text.FormatOptions;
import dev.footfall.format.tree.TreeCodec;
import dev.footfall.format.tree.Trees;
import dev.footfall.schema.EventTable;
import dev.footfall.value.ValueJson;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.avro.Schema;
import org.apache.avro.SchemaNormalization;
import org.jspecify.annotations.Nullable;

/**
 * The format {@code avro}, whose schema comes from the table. A bare record does not say which
 * schema wrote it. One in Avro's single-object encoding does, so the table may list several.
 */
public final class PlainAvro implements TreeCodec {
  /** A single object starts with these two bytes, and the fingerprint of its schema. */
  private static final short MARKER = 0x01C3;

  private static final int HEADER = Short.BYTES + Long.BYTES;

  private final Map<Long, AvroBody> byFingerprint = new LinkedHashMap<>();
  private final AvroBody last;
  private final byte[] prefix;
  private final boolean listed;
  private final boolean json;
  private AvroBody current;

  public PlainAvro(EventTable table) {
    String text = table.options().get(FormatOptions.AVRO_SCHEMA);
    json = "json".equalsIgnoreCase(table.options().get(FormatOptions.AVRO_ENCODING));
    List<String> versions = text == null ? List.of() : versions(text);
    listed = versions.size() > 1;
    String name =
        text == null
            ? "the schema that the columns give; set '%s' to the producer's"
                .formatted(FormatOptions.AVRO_SCHEMA)
            : "'" + FormatOptions.AVRO_SCHEMA + "'";
    long fingerprint = 0;
    for (Schema schema :
        text == null
            ? List.of(AvroSchemas.derive(table))
            : versions.stream().map(it -> parse(table, FormatOptions.AVRO_SCHEMA, it)).toList()) {
      fingerprint = SchemaNormalization.parsingFingerprint64(schema);
      byFingerprint.put(fingerprint, new AvroBody(schema, name, table.zone()));
    }
    last = Objects.requireNonNull(byFingerprint.get(fingerprint));
    current = last;
    prefix =
        listed && !json
            ? littleEndian(new byte[HEADER]).putShort(MARKER).putLong(fingerprint).array()
            : new byte[0];
  }

  /** Parses the schema in a table's option. */
  static Schema parse(EventTable table, String option, String text) {
    try {
      Schema schema = AvroSchemas.parse(text, List.of());
      var unused = AvroTypes.columns(schema);
      return schema;
    } catch (IllegalArgumentException e) {
      throw new FootfallException(
          "Table %s cannot have this '%s': %s.".formatted(table.name(), option, e.getMessage()), e);
    }
  }

  @Override
  public Map<String, @Nullable Object> read(byte[] value) {
    current = last;
    if (json) {
      return last.readJson(value);
    } else if (value.length >= HEADER
        && value[0] == (byte) MARKER
        && value[1] == MARKER >> Byte.SIZE) {
      long fingerprint = littleEndian(value).getLong(Short.BYTES);
      AvroBody body = byFingerprint.get(fingerprint);
      if (body != null) {
        current = body;
        return body.read(value, HEADER);
      } else if (listed) {
        throw new BadRecord(
            Reason.MALFORMED,
            "'%s' lists no schema with the record's fingerprint %016x"
                .formatted(FormatOptions.AVRO_SCHEMA, fingerprint));
      }
    } else if (listed) {
      throw new BadRecord(
          Reason.MALFORMED,
          "the record does not start with a fingerprint, so it could have any of the listed schemas");
    }
    return last.read(value, 0);
  }

  @Override
  public @Nullable String unset(String path) {
    return current.unset(path);
  }

  @Override
  public byte[] write(Map<String, @Nullable Object> fields) {
    return last.write(prefix, fields, json);
  }

  /** Splits a JSON array of records that have one name. As a union, Avro would refuse it. */
  static List<String> versions(String text) {
    try (JsonParser json = ValueJson.JSON.createParser(text)) {
      if (json.nextToken() == JsonToken.START_ARRAY
          && Trees.read(json) instanceof List<?> all
          && all.stream().allMatch(Map.class::isInstance)
          && all.stream().map(it -> ((Map<?, ?>) it).get("name")).distinct().count() == 1) {
        return all.stream().map(Trees::json).toList();
      }
    } catch (IOException ignored) {
      // Avro's parser reports it.
    }
    return List.of(text);
  }

  private static ByteBuffer littleEndian(byte[] bytes) {
    return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }
}
