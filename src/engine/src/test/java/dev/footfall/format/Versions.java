package dev.footfall.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.config.Settings;
import dev.footfall.event.Decoded;
import dev.footfall.event.Envelope;
import dev.footfall.event.Event;
import dev.footfall.event.EventRow;
import dev.footfall.event.Position;
import dev.footfall.event.RawRecord;
import dev.footfall.event.Rejection;
import dev.footfall.schema.EventTable;
import dev.footfall.value.ValueType;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Decodes a keyed table's records, which tests write with single quotes. */
public final class Versions {
  public static final ZoneId SHANGHAI = ZoneId.of("Asia/Shanghai");
  public static final long NOW = Instant.parse("2024-03-10T00:00:00Z").toEpochMilli();
  public static final ClassLoader CODE = Versions.class.getClassLoader();

  private final EventTable table;
  private final EventDecoder decoder;

  public Versions(EventTable table) {
    this.table = table;
    decoder = new EventDecoder(table, Settings.DEFAULTS, CODE);
  }

  /** Returns a table in Shanghai's zone whose first column, a BIGINT called id, is its key. */
  public static EventTable table(
      EventTable.Format format, Map<String, String> options, EventTable.Field... others) {
    List<EventTable.Field> fields = new ArrayList<>(List.of(others));
    fields.add(0, Decoding.column("id", ValueType.BIGINT));
    return keyed(format, options, fields, "id");
  }

  public static EventTable keyed(
      EventTable.Format format,
      Map<String, String> options,
      List<EventTable.Field> fields,
      String... key) {
    return new EventTable(
        "orders", "t", format, SHANGHAI, fields, List.of(), options, List.of(key), List.of());
  }

  public static byte[] bytes(String json) {
    return json.replace('\'', '"').getBytes(UTF_8);
  }

  public static RawRecord record(String json) {
    return RawRecord.of(bytes(json));
  }

  public static RawRecord inKafka(byte[] key, byte[] value, long timestamp) {
    return RawRecord.of(value).withEnvelope(new Envelope(key, List.of(), timestamp, null));
  }

  /** Returns a row's key, and whether and when it is deleted or written. */
  public static String summary(EventRow row) {
    return "%s%s at %s %s"
        .formatted(
            row.version().deleted() ? "-" : "+", row.user(), row.time(), row.version().timing());
  }

  public List<EventRow> rows(RawRecord record) {
    Decoded decoded = decoder.decode(record, NOW);
    assertThat(decoded).isNotInstanceOf(Rejection.class);
    return decoded.rows();
  }

  public EventRow row(RawRecord record) {
    List<EventRow> rows = rows(record);
    assertThat(rows).hasSize(1);
    return rows.get(0);
  }

  public EventRow row(String json) {
    return row(record(json));
  }

  public Event stored(String json) {
    return row(json).toEvent(table, new Position(0, 0), NOW);
  }

  public String rejection(String json) {
    return rejection(record(json));
  }

  public String rejection(RawRecord record) {
    Decoded decoded = decoder.decode(record, NOW);
    assertThat(decoded).isInstanceOf(Rejection.class);
    return ((Rejection) decoded).reason().code() + ": " + ((Rejection) decoded).detail();
  }
}
