package dev.footfall.format;

import dev.footfall.event.RawRecord;
import dev.footfall.event.SentValue;
import dev.footfall.schema.EventTable;
import org.jspecify.annotations.Nullable;

/** Reads records of one format, on one thread. */
interface RecordFormat {
  /**
   * Puts the physical columns of a record, which is valid UTF-8, into the cells.
   *
   * @param sent takes each column's text, wherever its value may not give that back
   * @return the undeclared fields, if there are any and they are kept
   * @throws BadRecord if the record or one of its values cannot be read
   */
  @Nullable String read(
      RawRecord record, byte[] value, @Nullable Object[] cells, @Nullable SentValue[] sent);

  static RecordFormat of(EventTable table, boolean keepUndeclared) {
    return switch (table.format()) {
      case JSON -> new JsonFormat(table, keepUndeclared);
      case CSV -> new CsvFormat(ColumnReader.of(table), table);
    };
  }
}
