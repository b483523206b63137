package dev.footfall.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.footfall.event.BadRecord;
import dev.footfall.event.Envelope;
import dev.footfall.event.EventRow;
import dev.footfall.event.Limits;
import dev.footfall.event.RawRecord;
import dev.footfall.event.Reason;
import dev.footfall.format.tree.Coercion;
import dev.footfall.format.tree.ConnectTypes;
import dev.footfall.format.tree.Trees;
import dev.footfall.schema.EventTable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Turns a keyed table's record from a file into those that a producer would have sent. Each holds
 * one row, and has that row's primary key as its Kafka key. An instance is for one thread.
 */
public final class VersionEncoder {
  private final EventTable table;
  private final RecordEncoder encoder;
  private final RecordReader reader;
  private final RecordKeys keys;
  private final KeyFields keyColumns;
  private final DebeziumJson debezium = new DebeziumJson();

  public VersionEncoder(EventTable table, ClassLoader userCode) {
    this.table = table;
    encoder = new RecordEncoder(table, userCode);
    reader = new RecordReader(table, false, userCode);
    keys = new RecordKeys(table);
    keyColumns = new KeyFields(table);
  }

  /**
   * Encodes a record that the table accepts.
   *
   * @param rows what the record decodes to
   * @throws BadRecord if the job would not read the same versions from the result
   */
  public List<RawRecord> encode(RawRecord record, List<EventRow> rows) {
    byte[] text = record.value();
    if (rows.isEmpty()) {
      return List.of();
    } else if (text == null || !record.textRow() || !table.format().changeLog()) {
      return List.of(keyed(encoder.encode(record), rows.get(0)));
    }
    List<RecordFormat.Part> parts = reader.events(record, text);
    List<byte[]> values =
        table.format().debezium()
            ? List.of(debezium(text, parts.get(0).change(), rows.get(0)))
            : canal(text, parts);
    List<RawRecord> written = new ArrayList<>();
    for (int i = 0; i < values.size(); i++) {
      EventRow row = rows.get(i);
      RawRecord one =
          new RawRecord(values.get(i), record.origin(), null)
              .withEnvelope(Envelopes.write(table, row.cells(), row.sent(), keyColumns));
      written.add(keyed(one, row));
      requireSame(parts.get(i).change(), row, reader.events(written.get(i), values.get(i)));
    }
    return written;
  }

  private RawRecord keyed(RawRecord record, EventRow row) {
    Envelope own = record.envelope();
    return own.key() != null
        ? record
        : record.withEnvelope(
            new Envelope(keys.write(row.cells()), own.headers(), own.timestamp(), own.place()));
  }

  private byte[] debezium(byte[] text, Change change, EventRow row) {
    Map<String, @Nullable Object> given = Objects.requireNonNull(debezium.read(text));
    boolean isChange = DebeziumFormat.isChange(given);
    if (isChange && !table.format().binary()) {
      return text;
    }
    Object whole = debezium.schema().typed(ChangeRecords.payload(JsonSyntax.value(text)));
    Map<String, @Nullable Object> event = Coercion.object(Objects.requireNonNull(whole));
    if (!isChange) {
      event = new LinkedHashMap<>();
      event.put(DebeziumFormat.BEFORE, null);
      event.put(DebeziumFormat.AFTER, whole);
      event.put(
          DebeziumFormat.SOURCE, Map.of(ConnectTypes.CONNECTOR, DebeziumFormat.OWN_CONNECTOR));
      event.put(DebeziumFormat.OP, "c");
    }
    if (!table.format().binary()) {
      return json(event);
    }
    String side = change.deletes() ? DebeziumFormat.BEFORE : DebeziumFormat.AFTER;
    if (!change.deletes()) {
      event.put(DebeziumFormat.BEFORE, null);
    }
    if (event.get(side) instanceof Map<?, ?> fields) {
      encoder.giveTypes(Trees.asObject(fields), row.cells(), row.sent(), unread(change));
    }
    return encoder.codec().write(event);
  }

  /** Says which columns have no cell although the record has something for them. */
  private Predicate<String> unread(Change change) {
    return change.deletes()
        ? column -> !table.primaryKey().contains(column)
        : change.unchanged()::contains;
  }

  /** The rows of one message have different keys, so each gets a message of its own. */
  private static List<byte[]> canal(byte[] text, List<RecordFormat.Part> parts) {
    Map<String, @Nullable Object> message = JsonSyntax.object(text);
    if (!CanalFormat.isMessage(message)) {
      return List.of(json(single(Map.of(CanalFormat.IS_DDL, false), "INSERT", message, null)));
    }
    String type = String.valueOf(message.get(CanalFormat.TYPE));
    List<?> old = message.get(CanalFormat.OLD) instanceof List<?> given ? given : List.of();
    List<?> data = ChangeRecords.rows(message);
    List<byte[]> values = new ArrayList<>();
    for (int i = 0; i < data.size(); i++) {
      Object changed = i < old.size() ? old.get(i) : null;
      if (type.equals("UPDATE") && parts.get(values.size()).change().deletes()) {
        Map<String, @Nullable Object> before = CanalFormat.before(data.get(i), changed);
        values.add(json(single(message, "DELETE", before, null)));
        values.add(json(single(message, "INSERT", data.get(i), null)));
      } else {
        values.add(json(single(message, type, data.get(i), changed)));
      }
    }
    return values;
  }

  private static Map<String, @Nullable Object> single(
      Map<String, ? extends @Nullable Object> message,
      String type,
      Object row,
      @Nullable Object old) {
    Map<String, @Nullable Object> single = new LinkedHashMap<>(message);
    single.put(CanalFormat.TYPE, type);
    single.put(CanalFormat.DATA, List.of(row));
    single.put(CanalFormat.OLD, old == null ? null : List.of(old));
    return single;
  }

  private void requireSame(Change change, EventRow row, List<RecordFormat.Part> again) {
    if (again.size() != 1 || !again.get(0).change().isLike(change)) {
      throw new BadRecord(
          Reason.WRONG_TYPE, "its time or its place in the log would not be read back");
    }
    @Nullable Object[] cells = Arrays.copyOf(row.cells(), table.fields().size());
    @Nullable Object[] read = encoder.cellsOf(again.get(0));
    if (!change.deletes()) {
      encoder.requireSameValues(cells, read);
    }
  }

  private static byte[] json(Map<String, @Nullable Object> record) {
    byte[] value = Trees.json(record).getBytes(UTF_8);
    if (value.length > Limits.RECORD_BYTES) {
      throw new BadRecord(Reason.TOO_LARGE, Limits.OVERSIZED.detail());
    }
    return value;
  }
}
