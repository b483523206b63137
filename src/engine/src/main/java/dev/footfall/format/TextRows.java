package dev.footfall.format;

import dev.footfall.schema.EventTable;

/** Says how a table reads {@link RawRecord#textRow text rows}, which come from files and tests. */
public final class TextRows {
  private TextRows() {}

  /** Whether a text row differs from the record that a producer would send. */
  public static boolean differ(EventTable table) {
    return table.format().binary()
        || table.fields().stream().anyMatch(EventTable.Field::isMetadata);
  }

  /** Returns the table as JSON or CSV, with each metadata column read from a field of its name. */
  public static EventTable table(EventTable table) {
    return table.with(
        table.format().binary() ? EventTable.Format.JSON : table.format(),
        table.fields().stream()
            .map(it -> it.isMetadata() ? new EventTable.Field(it.name(), it.type(), it.name()) : it)
            .toList(),
        table.options());
  }
}
