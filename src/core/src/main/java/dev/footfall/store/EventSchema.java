package dev.footfall.store;

import dev.footfall.config.Settings;
import dev.footfall.event.EventSettings;
import dev.footfall.feature.Column;
import dev.footfall.feature.EventTable;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.IntStream;
import org.apache.hadoop.hbase.util.Bytes;

/**
 * The topic and physical columns under which an event was stored. Each event row names its schema,
 * so it reads the same however the definitions change later.
 *
 * @param sources for each column, the field of the record that it read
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
        table.format() == EventTable.Format.JSON && settings.get(EventSettings.KEEP_UNDECLARED));
  }

  /** Whether events of this schema were stored without what the field reads. */
  public boolean lacks(EventTable.Field field) {
    String path = field.source().toLowerCase(Locale.ROOT) + ".";
    boolean overlapsColumn =
        sources.stream()
            .map(source -> source.toLowerCase(Locale.ROOT) + ".")
            .anyMatch(source -> source.startsWith(path) || path.startsWith(source));
    return column(field).isEmpty() && (!keepsUndeclared || overlapsColumn);
  }

  /** The name of the column that read what the field reads. */
  Optional<String> column(EventTable.Field field) {
    return IntStream.range(0, sources.size())
        .filter(i -> sources.get(i).equalsIgnoreCase(field.source()))
        .mapToObj(i -> columns.get(i).name())
        .min(Comparator.comparing(name -> !name.equals(field.name())));
  }

  /** A hash of the content, so that writers agree on it without asking one another. */
  long id() {
    StringJoiner text = new StringJoiner("\0").add(topic).add(Boolean.toString(keepsUndeclared));
    columns.forEach(column -> text.add(column.name()).add(column.type().toString()));
    sources.forEach(text::add);
    return Bytes.toLong(Salt.md5(text.toString()));
  }
}
