package dev.footfall.store.meta;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.footfall.config.Settings;
import dev.footfall.event.DuplicateRule;
import dev.footfall.event.text.FormatOptions;
import dev.footfall.schema.Column;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.UserField;
import java.io.Serializable;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The parts of an event table's definition that decide which records become events, and with what
 * values. It is stored as JSON with each stream.
 *
 * @param computed the canonical text of each computed column, by name
 * @param user a canonical text that says how {@code user_id} is derived
 * @param id the same for {@code event_id}; empty if it is not declared
 * @param duplicateMillis how far apart in event time two events with one id can be and still be
 *     duplicates; 0 if ids are not compared
 * @param keyed null for an event table
 */
public record ParsingRules(
    String table,
    EventTable.Format format,
    String zone,
    List<EventTable.Field> fields,
    Map<String, String> computed,
    Map<String, String> options,
    String user,
    String id,
    long duplicateMillis,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Keyed keyed)
    implements Serializable {
  /**
   * The rules that only a keyed table has.
   *
   * @param columns the names of the primary key's columns
   * @param key the table's {@link EventTable#keyIdentifier}
   * @param versionTime a canonical text that says how {@code version_time} is read; empty if it is
   *     not declared
   */
  public record Keyed(List<String> columns, String key, String versionTime)
      implements Serializable {}

  public static ParsingRules of(EventTable table, Settings settings) {
    Map<String, String> computed = new TreeMap<>();
    table.computed().forEach(column -> computed.put(column.name(), column.value().canonical()));
    return new ParsingRules(
        table.name(),
        table.format(),
        table.zone().getId(),
        table.fields(),
        computed,
        FormatOptions.parsing(table),
        table.identifier(EventTable.USER_ID),
        table.identifier(EventTable.EVENT_ID),
        DuplicateRule.of(table, settings).memoryMillis(),
        table.keyed()
            ? new Keyed(
                table.primaryKey(),
                table.keyIdentifier(),
                table.identifier(EventTable.VERSION_TIME))
            : null);
  }

  /** Returns the physical columns. */
  public List<Column> columns() {
    return fields.stream().map(field -> new Column(field.name(), field.type())).toList();
  }

  /** Whether the table would store a record under the same primary key, or both have none. */
  public boolean sharesKey(EventTable other) {
    return (keyed == null ? "" : keyed.key()).equals(other.keyIdentifier());
  }

  /** Returns the fields of a topic's records from which these rules take the user. */
  public Set<UserField> userFields(String topic) {
    return computed.containsKey(EventTable.USER_ID)
        ? UserField.of(topic, fields, user)
        : UserField.of(over(topic, fields));
  }

  /**
   * Returns an event table with these rules' options, the given physical columns, and no computed
   * columns.
   */
  public EventTable over(String topic, List<EventTable.Field> columns) {
    return new EventTable(
        table,
        topic,
        format,
        ZoneId.of(zone),
        columns,
        List.of(),
        options,
        keyed == null ? List.of() : keyed.columns(),
        List.of());
  }
}
