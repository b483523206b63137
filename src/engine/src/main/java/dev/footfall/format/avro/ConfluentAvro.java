package dev.footfall.format.avro;

import dev.footfall.FootfallException;
import dev.footfall.event.BadRecord;
import dev.footfall.event.Reason;
import dev.footfall.event.text.EventOptions;
import dev.footfall.event.text.FormatOptions;
import dev.footfall.format.registry.RegisteredSchema;
import dev.footfall.format.registry.SchemaRegistry;
import dev.footfall.format.tree.RecordShape;
import dev.footfall.format.tree.TreeCodec;
import dev.footfall.schema.EventTable;
import dev.footfall.value.ValueType;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.apache.avro.Schema;
import org.jspecify.annotations.Nullable;

/**
 * The format {@code avro-confluent}. A record is a zero byte, the id of its schema in four bytes,
 * and the Avro value. A schema never changes, so the registry is asked once for each id.
 */
public final class ConfluentAvro implements TreeCodec {
  private static final int HEADER = 1 + Integer.BYTES;
  private static final int MAX_CACHED = 1_000;

  /** How long an id stays unusable, so that a run of such records does not flood the registry. */
  private static final long REFUSAL_NANOS = TimeUnit.SECONDS.toNanos(1);

  private record Refusal(BadRecord reason, long nanos) {}

  private final EventTable table;
  private final boolean changes;
  private final SchemaRegistry registry;
  private final @Nullable Schema stated;
  private final Map<Integer, AvroBody> schemas = new HashMap<>();
  private final Map<Integer, Refusal> refusals = new HashMap<>();
  private @Nullable Integer writtenId;
  private @Nullable AvroBody current;

  /** Creates the format, without calling the registry. */
  public ConfluentAvro(EventTable table) {
    this(
        table,
        table.format().changeLog(),
        text -> PlainAvro.parse(table, FormatOptions.REGISTERED_SCHEMA, text));
  }

  private ConfluentAvro(EventTable table, boolean changes, Function<String, Schema> parser) {
    this.changes = changes;
    this.table = table;
    registry = new SchemaRegistry(table.options());
    String text = table.options().get(FormatOptions.REGISTERED_SCHEMA);
    stated = text == null ? null : parser.apply(text);
  }

  /** Takes a table that has only the key's columns and options. A key need not be a record. */
  public static ConfluentAvro ofKey(EventTable key) {
    try {
      return new ConfluentAvro(key, false, text -> AvroSchemas.parse(text, List.of()));
    } catch (IllegalArgumentException e) {
      throw new FootfallException(
          "Table %s cannot have this 'key.%s': %s."
              .formatted(key.name(), FormatOptions.REGISTERED_SCHEMA, e.getMessage()),
          e);
    }
  }

  @Override
  public Map<String, @Nullable Object> read(byte[] value) {
    return AvroTreeReader.fields(readValue(value));
  }

  /** Like {@link #read}, but the value need not be a record. */
  public @Nullable Object readValue(byte[] value) {
    if (value.length > 0 && value[0] != 0) {
      throw new BadRecord(
          Reason.MALFORMED,
          "the record does not start with a zero byte and a schema id, as 'avro-confluent' needs");
    } else if (value.length < HEADER) {
      throw new BadRecord(Reason.MALFORMED, "the record is cut short within its schema id");
    }
    current = body(ByteBuffer.wrap(value).getInt(1));
    return current.readValue(value, HEADER);
  }

  @Override
  public @Nullable String unset(String path) {
    return current == null ? null : current.unset(path);
  }

  @Override
  public byte[] write(Map<String, @Nullable Object> fields) {
    int id = writtenId == null ? chooseSchema() : writtenId;
    writtenId = id;
    return body(id).write(ByteBuffer.allocate(HEADER).putInt(1, id).array(), fields, false);
  }

  /** Prefers the producers' own schema, so that sending adds no version to their subject. */
  private int chooseSchema() {
    String subject = table.options().getOrDefault(FormatOptions.SUBJECT, table.topic() + "-value");
    if (stated != null) {
      return registry.register(subject, stated.toString());
    }
    ValueType shape = changes ? RecordShape.ofChanges(table) : RecordShape.of(table);
    return registry
        .latest(subject)
        .map(RegisteredSchema::id)
        .orElseGet(() -> registry.register(subject, AvroSchemas.derive(shape).toString()));
  }

  private AvroBody body(int id) {
    AvroBody body = schemas.get(id);
    if (body != null) {
      return body;
    }
    Refusal refusal = refusals.get(id);
    if (refusal != null && System.nanoTime() - refusal.nanos() < REFUSAL_NANOS) {
      throw refusal.reason();
    }
    try {
      return remember(schemas, id, fetch(id));
    } catch (BadRecord e) {
      throw remember(refusals, id, new Refusal(e, System.nanoTime())).reason();
    }
  }

  private AvroBody fetch(int id) {
    // Registries give no negative ids, and some answer a request for one as if they had failed.
    RegisteredSchema found =
        (id < 0 ? Optional.<RegisteredSchema>empty() : registry.byId(id))
            .orElseThrow(
                () ->
                    new BadRecord(
                        Reason.MALFORMED,
                        "unknown schema id " + id + ": the registry has no such schema"));
    if (!found.isAvro()) {
      throw new BadRecord(Reason.MALFORMED, "schema " + id + " is " + found.type() + ", not Avro");
    }
    try {
      Schema schema = AvroSchemas.parse(found.text(), found.references());
      return new AvroBody(
          table.format().debezium() ? DebeziumSchemas.marked(schema) : schema,
          "schema " + id,
          new EventOptions(table).recordZone());
    } catch (IllegalArgumentException e) {
      throw new BadRecord(Reason.MALFORMED, "schema " + id + " is not valid: " + e.getMessage());
    }
  }

  private static <T> T remember(Map<Integer, T> cache, int id, T value) {
    if (cache.size() >= MAX_CACHED) {
      cache.clear();
    }
    cache.put(id, value);
    return value;
  }
}
