package dev.footfall.event;

import dev.footfall.schema.EventTable;
import dev.footfall.schema.EventTable.Field;
import dev.footfall.value.ValueType;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Builds event tables for tests. They use Shanghai's time zone, and have the required columns
 * first.
 */
public final class Tables {
  private Tables() {}

  public static EventTable of(
      String topic, EventTable.Format format, Map<String, String> options, Field... more) {
    List<Field> fields = new ArrayList<>();
    fields.add(new Field("user_id", ValueType.STRING, "user_id"));
    fields.add(new Field("event_type", ValueType.STRING, "event_type"));
    fields.add(new Field("event_time", ValueType.INSTANT, "event_time"));
    fields.addAll(List.of(more));
    return new EventTable(
        "events", topic, format, ZoneId.of("Asia/Shanghai"), fields, List.of(), options);
  }
}
