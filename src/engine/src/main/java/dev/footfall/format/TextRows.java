package dev.footfall.format;

import dev.footfall.event.text.FormatOptions;
import dev.footfall.schema.EventTable;
import java.util.HashMap;
import java.util.Map;

/** Says how a table reads {@link RawRecord#textRow text rows}, which come from files and tests. */
public final class TextRows {
  private TextRows() {}

  /** Whether a text row differs from the record that a producer would send. */
  public static boolean differ(EventTable table) {
    return table.format().binary()
        || table.format().changeLog()
        || table.fields().stream().anyMatch(EventTable.Field::isMetadata);
  }

  /**
   * Returns the table in a text format, with each metadata column read from a field of its name.
   */
  public static EventTable table(EventTable table) {
    EventTable.Format format = table.format().binary() ? EventTable.Format.JSON : table.format();
    Map<String, String> options = new HashMap<>(table.options());
    if (table.format() == EventTable.Format.DEBEZIUM_AVRO_CONFLUENT) {
      format = EventTable.Format.DEBEZIUM_JSON;
      // Avro has no base64, so the digits that come from its files are digits.
      options.put(FormatOptions.DECIMAL_MODE, "string");
    }
    return table.with(
        format,
        table.fields().stream()
            .map(it -> it.isMetadata() ? new EventTable.Field(it.name(), it.type(), it.name()) : it)
            .toList(),
        options);
  }
}
