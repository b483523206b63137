package dev.footfall.event;

import dev.footfall.schema.Column;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.EventTable.Field;
import dev.footfall.value.ValueType;
import dev.footfall.value.ValueType.Kind;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;

/** Sample columns, tables and events for tests of storage, which evaluate no expressions. */
public final class Samples {
  public static final Column COUNT = new Column("stat:n", ValueType.BIGINT);
  public static final Column CITY = new Column("base:city", ValueType.STRING);

  /** A value of every scalar type. */
  public static final Map<ValueType, Object> SCALARS =
      Map.ofEntries(
          Map.entry(ValueType.BOOLEAN, true),
          Map.entry(ValueType.of(Kind.TINYINT), (byte) -3),
          Map.entry(ValueType.of(Kind.SMALLINT), (short) -300),
          Map.entry(ValueType.INT, -70_000),
          Map.entry(ValueType.BIGINT, 5_000_000_000L),
          Map.entry(ValueType.of(Kind.FLOAT), 1.5f),
          Map.entry(ValueType.DOUBLE, -0.1),
          Map.entry(ValueType.decimal(12, 2), new BigDecimal("-19.90")),
          Map.entry(ValueType.STRING, "上海"),
          Map.entry(ValueType.of(Kind.DATE), LocalDate.of(1969, 12, 1)),
          Map.entry(ValueType.of(Kind.TIME), LocalTime.of(23, 59, 1)),
          Map.entry(ValueType.of(Kind.TIMESTAMP, 3, 0), LocalDateTime.of(2017, 12, 1, 8, 0, 1)),
          Map.entry(ValueType.INSTANT, Instant.parse("2017-12-01T00:00:00.123Z")));

  private Samples() {}

  public static EventTable events(ValueType price) {
    List<Field> fields =
        List.of(
            new Field("user_id", ValueType.STRING, "user_id"),
            new Field("event_type", ValueType.STRING, "event_type"),
            new Field("event_time", ValueType.INSTANT, "event_time"),
            new Field("price", price, "price"));
    ZoneId zone = ZoneId.of("Asia/Shanghai");
    return new EventTable("e", "shop", EventTable.Format.JSON, zone, fields, List.of(), Map.of());
  }

  public static Event buy(String user, String time, long offset, Object price) {
    Instant at = Instant.parse(time);
    Map<String, Object> values =
        Map.of("user_id", user, "event_type", "buy", "event_time", at, "price", price);
    return new Event(
        user, "buy", at.toEpochMilli(), null, values, "{\"a\":1.50}", new Position(3, offset), 9);
  }
}
