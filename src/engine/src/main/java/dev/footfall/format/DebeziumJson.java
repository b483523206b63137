package dev.footfall.format;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.footfall.event.BadRecord;
import dev.footfall.event.Reason;
import dev.footfall.format.tree.Coercion;
import dev.footfall.format.tree.ConnectTypes;
import dev.footfall.format.tree.Trees;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Parses a Debezium record in JSON, with or without Kafka Connect's {@code schema} envelope. Most
 * of such a record does not matter, so this builds only the parts of the tree that do. This is the
 * per-event path. An instance is for one thread.
 */
final class DebeziumJson {
  private static final Set<String> OF_SOURCE =
      Stream.concat(ConnectTypes.SOURCE_NUMBERS.stream(), ConnectTypes.SOURCE_TEXTS.stream())
          .collect(Collectors.toCollection(HashSet::new));

  /** The last enveloped record up to its payload. The next one most likely has the same schema. */
  private byte[] prefix = {};

  private ConnectSchema prefixSchema = ConnectSchema.NONE;
  private ConnectSchema schema = ConnectSchema.NONE;

  /**
   * Returns the record's fields, or null for JSON's null. A change has only {@code op}, {@code
   * source}, {@code after} and, if it is a deletion, {@code before}.
   */
  @Nullable Map<String, @Nullable Object> read(byte[] value) {
    if (prefix.length > 0
        && value.length > prefix.length
        && value[value.length - 1] == '}'
        && Arrays.equals(prefix, 0, prefix.length, value, 0, prefix.length)) {
      schema = prefixSchema;
      return payload(Arrays.copyOfRange(value, prefix.length, value.length - 1));
    }
    schema = ConnectSchema.NONE;
    Map<String, @Nullable Object> fields = payload(value);
    if (fields == null || !isEnvelope(fields)) {
      return fields;
    }
    schema = ConnectSchema.of(fields.get("schema"));
    rememberPrefix(value);
    Object payload = fields.get("payload");
    return payload == null ? null : Coercion.object(payload);
  }

  /** Returns the schema of the last record. */
  ConnectSchema schema() {
    return schema;
  }

  static boolean isEnvelope(Map<?, ?> fields) {
    return fields.containsKey("payload") && fields.size() == (fields.containsKey("schema") ? 2 : 1);
  }

  private static @Nullable Map<String, @Nullable Object> payload(byte[] value) {
    try (JsonValues json = new JsonValues(value)) {
      JsonToken first = json.parser().nextToken();
      if (first != JsonToken.START_OBJECT && first != JsonToken.VALUE_NULL) {
        throw new BadRecord(Reason.MALFORMED, "the record is not a JSON object");
      }
      Map<String, @Nullable Object> fields = first == JsonToken.VALUE_NULL ? null : change(json);
      json.requireEnd();
      return fields == null || DebeziumFormat.isChange(fields) ? fields : JsonSyntax.object(value);
    } catch (IOException e) {
      throw JsonSyntax.explain(e);
    }
  }

  private static Map<String, @Nullable Object> change(JsonValues json) throws IOException {
    JsonParser parser = json.parser();
    Map<String, @Nullable Object> fields = new HashMap<>();
    byte[] before = null;
    for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
      boolean object = parser.nextToken() == JsonToken.START_OBJECT;
      if (object && name.equals(DebeziumFormat.SOURCE)) {
        fields.put(name, source(parser));
      } else if (object && name.equals(DebeziumFormat.BEFORE)) {
        before = json.verbatim();
        fields.put(name, null);
      } else if (name.equals(DebeziumFormat.AFTER) || name.equals(DebeziumFormat.OP)) {
        fields.put(name, Trees.read(parser));
      } else {
        parser.skipChildren();
      }
    }
    if (before != null && "d".equals(fields.get(DebeziumFormat.OP))) {
      fields.put(DebeziumFormat.BEFORE, JsonSyntax.object(before));
    }
    return fields;
  }

  private static Map<String, @Nullable Object> source(JsonParser parser) throws IOException {
    Map<String, @Nullable Object> source = new HashMap<>();
    for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
      parser.nextToken();
      if (OF_SOURCE.contains(name)) {
        source.put(name, Trees.read(parser));
      } else {
        parser.skipChildren();
      }
    }
    return source;
  }

  private void rememberPrefix(byte[] value) {
    try (JsonValues json = new JsonValues(value)) {
      JsonParser parser = json.parser();
      parser.nextToken();
      if ("schema".equals(parser.nextFieldName())) {
        parser.nextToken();
        parser.skipChildren();
        parser.nextFieldName();
        parser.nextToken();
        prefix = Arrays.copyOf(value, json.start());
        prefixSchema = schema;
      }
    } catch (IOException e) {
      throw JsonSyntax.explain(e);
    }
  }
}
