package dev.footfall.store.meta;

import dev.footfall.config.Settings;
import dev.footfall.event.EventSettings;
import dev.footfall.schema.Column;
import dev.footfall.schema.EventTable;
import dev.footfall.store.hbase.Salt;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import org.apache.hadoop.hbase.util.Bytes;

/**
 * The topic and the physical columns with which an event was stored. Each event row has the id of
 * its schema, so the row reads the same however the definitions change later.
 *
 * @param sources for each column, the record field from which it was read
 * @param keepsUndeclared whether the record's other fields were stored too
 */
public record EventSchema(
    String topic, List<Column> columns, List<String> sources, boolean keepsUndeclared) {
  public EventSchema {
    columns = List.copyOf(columns);
    sources = List.copyOf(sources);
  }

  public static EventSchema of(EventTable table, Settings settings) {
    return new EventSchema(
        table.topic(),
        table.fields().stream().map(field -> new Column(field.name(), field.type())).toList(),
        table.fields().stream().map(EventTable.Field::source).toList(),
        table.format().hasUndeclared() && settings.get(EventSettings.KEEP_UNDECLARED));
  }

  public List<EventTable.Field> fields() {
    return IntStream.range(0, columns.size())
        .mapToObj(
            i -> new EventTable.Field(columns.get(i).name(), columns.get(i).type(), sources.get(i)))
        .toList();
  }

  /** Returns a hash of the schema, so that writers agree on its id without coordinating. */
  public long id() {
    StringJoiner text = new StringJoiner("\0").add(topic).add(Boolean.toString(keepsUndeclared));
    columns.forEach(column -> text.add(column.name()).add(column.type().toString()));
    sources.forEach(text::add);
    return Bytes.toLong(Salt.md5(text.toString()));
  }
}
