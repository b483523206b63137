package dev.footfall.store;

import dev.footfall.feature.Column;
import dev.footfall.feature.EventTable;
import java.util.List;
import org.apache.hadoop.hbase.util.Bytes;

/**
 * The topic and physical columns under which an event was stored. Each event row names its schema,
 * so it reads the same however the definitions change later.
 */
public record EventSchema(String topic, List<Column> columns) {
  public EventSchema {
    columns = List.copyOf(columns);
  }

  public static EventSchema of(EventTable table) {
    return new EventSchema(
        table.topic(),
        table.fields().stream().map(field -> new Column(field.name(), field.type())).toList());
  }

  /** A hash of the content, so that writers agree on it without asking one another. */
  long id() {
    StringBuilder text = new StringBuilder(topic);
    columns.forEach(column -> text.append('\0').append(column.name() + '\0' + column.type()));
    return Bytes.toLong(Salt.md5(text.toString()));
  }
}
