package dev.footfall.store.meta;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.footfall.config.Settings;
import dev.footfall.event.EventSettings;
import dev.footfall.schema.Column;
import dev.footfall.schema.EventTable;
import dev.footfall.store.hbase.Salt;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import org.apache.hadoop.hbase.util.Bytes;

/**
 * The topic and the physical columns with which an event was stored. Each event row has the id of
 * its schema, so the row reads the same however the definitions change later.
 *
 * @param sources for each column, the record field from which it was read
 * @param keepsUndeclared whether the record's other fields were stored too
 * @param primaryKey the key's columns, if the rows are versions of a keyed table
 */
public record EventSchema(
    String topic,
    List<Column> columns,
    List<String> sources,
    boolean keepsUndeclared,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> primaryKey) {
  public EventSchema {
    columns = List.copyOf(columns);
    sources = List.copyOf(sources);
    primaryKey = List.copyOf(Objects.requireNonNullElse(primaryKey, List.of()));
  }

  /** Creates the schema of an event table. */
  public EventSchema(
      String topic, List<Column> columns, List<String> sources, boolean keepsUndeclared) {
    this(topic, columns, sources, keepsUndeclared, List.of());
  }

  public static EventSchema of(EventTable table, Settings settings) {
    return new EventSchema(
        table.topic(),
        table.fields().stream().map(field -> new Column(field.name(), field.type())).toList(),
        table.fields().stream().map(EventTable.Field::source).toList(),
        table.format().hasUndeclared() && settings.get(EventSettings.KEEP_UNDECLARED),
        table.primaryKey());
  }

  public boolean keyed() {
    return !primaryKey.isEmpty();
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
    primaryKey.forEach(column -> text.add("key " + column));
    return Bytes.toLong(Salt.md5(text.toString()));
  }
}
