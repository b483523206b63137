package dev.footfall.store.event;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.footfall.event.Version;
import dev.footfall.schema.Column;
import dev.footfall.schema.EventTable;
import dev.footfall.value.ValueJson;
import dev.footfall.value.ValueType;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The current row of one key of a keyed table.
 *
 * @param columns the table's present physical columns, each with the type of its stored value
 * @param values by column name, without NULLs
 * @param versionTime when the version began, or {@code Version.ALL_TIME}
 */
public record CurrentRow(List<Column> columns, Map<String, Object> values, long versionTime) {
  /**
   * Arranges a stored version's values as the table's columns are now. A row may be years older
   * than the table's definition, so its values are found by their source fields, and else by name.
   */
  static CurrentRow of(StoredEvent stored, List<EventTable.Field> fields) {
    List<Column> before = stored.schema().columns();
    List<String> sources = stored.schema().sources();
    List<String> names = before.stream().map(Column::name).toList();
    List<Column> columns = new ArrayList<>();
    Map<String, Object> values = new LinkedHashMap<>();
    for (EventTable.Field field : fields) {
      int named = names.indexOf(field.name());
      int index = sources.indexOf(field.source());
      if (index < 0 || (named >= 0 && sources.get(named).equals(field.source()))) {
        index = named;
      }
      columns.add(new Column(field.name(), index < 0 ? field.type() : before.get(index).type()));
      Object value = index < 0 ? null : stored.event().values().get(names.get(index));
      if (value != null) {
        values.put(field.name(), value);
      }
    }
    return new CurrentRow(columns, values, stored.event().time());
  }

  /** Returns the version time, or empty if the row holds for all time. */
  public Optional<Instant> since() {
    return versionTime == Version.ALL_TIME
        ? Optional.empty()
        : Optional.of(Instant.ofEpochMilli(versionTime));
  }

  /** Returns one line of JSON: the columns by name, and then the version time. */
  public String json() {
    return ValueJson.object(this::writeFields);
  }

  public String jsonWithTypes() {
    return ValueJson.object(
        json -> {
          writeFields(json);
          EventJson.writeTypes(json, columns);
        });
  }

  private void writeFields(JsonGenerator json) throws IOException {
    for (Column column : columns) {
      ValueJson.writeField(json, column.name(), column.type(), values.get(column.name()));
    }
    ValueJson.writeField(json, "meta:version_time", ValueType.INSTANT, since().orElse(null));
  }
}
