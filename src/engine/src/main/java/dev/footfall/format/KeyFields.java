package dev.footfall.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.footfall.event.BadRecord;
import dev.footfall.event.Reason;
import dev.footfall.event.text.FormatOptions;
import dev.footfall.format.avro.ConfluentAvro;
import dev.footfall.format.tree.ByteText;
import dev.footfall.format.tree.Trees;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.Metadata;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes a record's key in the table's {@code key.format}. An instance is for one thread.
 */
final class KeyFields {
  private static final int FRAME = 1 + Integer.BYTES;
  private static final int UUID_BYTES = 16;

  private final int columns;
  private final boolean keyed;
  private final @Nullable ConfluentAvro avro;

  /** Calls no schema registry. */
  KeyFields(EventTable table) {
    List<EventTable.Field> fields =
        table.fields().stream()
            .filter(it -> it.source().startsWith(Metadata.KEY_FIELD))
            .map(
                it ->
                    new EventTable.Field(
                        it.name(), it.type(), it.source().substring(Metadata.KEY_FIELD.length())))
            .toList();
    columns = fields.size();
    keyed = table.keyed();
    EventTable.Format format =
        table.format().debezium()
            ? EventTable.Format.DEBEZIUM_AVRO_CONFLUENT
            : EventTable.Format.AVRO_CONFLUENT;
    avro =
        FormatOptions.hasAvroKey(table)
            ? ConfluentAvro.ofKey(table.with(format, fields, FormatOptions.ofKey(table)))
            : null;
  }

  /** Returns a field of the key. A key that has no fields is the value of the only key column. */
  @Nullable Object read(byte[] key, String path) {
    Object tree;
    try {
      tree = tree(key);
    } catch (BadRecord e) {
      throw e.in("the key");
    }
    if (tree instanceof Map<?, ?> fields) {
      return Trees.find(Trees.asObject(fields), path).map(Map.Entry::getValue).orElse(null);
    } else if (tree instanceof List || (tree != null && columns > 1)) {
      throw new BadRecord(
          Reason.WRONG_TYPE, "the key has no fields for the columns in 'key.fields'");
    }
    return tree;
  }

  @Nullable Object tree(byte[] key) {
    if (avro != null) {
      return avro.readValue(key);
    }
    Object json = JsonSyntax.value(unframed(key));
    return keyed ? fromConnect(json) : json;
  }

  /** Takes a JSON key out of Kafka Connect's envelope, if it has one. */
  static @Nullable Object fromConnect(@Nullable Object key) {
    return key instanceof Map<?, ?> fields && DebeziumJson.isEnvelope(fields)
        ? ConnectSchema.of(fields.get("schema")).typed(fields.get("payload"))
        : ConnectSchema.NONE.typed(key);
  }

  byte[] write(Map<String, @Nullable Object> fields) {
    return avro == null ? Trees.json(fields).getBytes(UTF_8) : avro.write(fields);
  }

  static String text(byte[] key) {
    return ByteText.of(unframed(key));
  }

  private static byte[] unframed(byte[] key) {
    if (isFramed(key)) {
      throw new BadRecord(
          Reason.WRONG_TYPE,
          "the key starts with a schema id; name the column in 'key.fields', and set 'key.format' = 'avro-confluent' (or 'raw', if the key is a binary BIGINT)");
    }
    return key;
  }

  /** Some binary UUIDs start like a frame, so a key of their size must hold one Avro string too. */
  static boolean isFramed(byte[] key) {
    return key.length > FRAME
        && key[0] == 0
        && key[1] == 0
        && ByteBuffer.wrap(key).getInt(1) > 0
        && (key.length != UUID_BYTES || key[FRAME] == 2 * (UUID_BYTES - FRAME - 1));
  }
}
