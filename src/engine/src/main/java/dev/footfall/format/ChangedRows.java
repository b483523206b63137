package dev.footfall.format;

import dev.footfall.event.BadRecord;
import dev.footfall.event.SentValue;
import dev.footfall.event.text.EventOptions;
import dev.footfall.schema.EventTable;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Turns the rows in a change log's record into its parts. An instance is for one thread. */
final class ChangedRows {
  private final TreeColumns rows;
  private final TreeColumns keys;
  private final TreeColumns times;

  ChangedRows(EventTable table, boolean keepUndeclared, TreeValues values) {
    List<ColumnReader> columns = ColumnReader.of(table);
    rows = new TreeColumns(columns, EventOptions.neverStored(table), values, keepUndeclared);
    keys = only(columns, table.primaryKey(), values);
    times = only(columns, List.of(EventTable.VERSION_TIME), values);
  }

  RecordFormat.Part row(Map<?, ?> row, Change change) {
    return RecordFormat.Part.of(change, (cells, sent) -> rows.read(row, cells, sent));
  }

  /** Reads only the key and the version time, because a log may make up the other columns. */
  RecordFormat.Part deletion(Map<?, ?> before, Change change) {
    return RecordFormat.Part.of(
        change,
        (cells, sent) -> {
          keys.read(before, cells, sent);
          try {
            return times.read(before, cells, sent);
          } catch (BadRecord madeUp) {
            return null;
          }
        });
  }

  /** Whether two rows of a table with so many columns have one key. */
  boolean haveSameKey(Map<?, ?> one, Map<?, ?> other, int columns) {
    return Arrays.equals(keyCells(one, columns), keyCells(other, columns));
  }

  private @Nullable Object[] keyCells(Map<?, ?> row, int columns) {
    @Nullable Object[] cells = new Object[columns];
    keys.read(row, cells, new SentValue[columns]);
    return cells;
  }

  private static TreeColumns only(List<ColumnReader> all, List<String> names, TreeValues values) {
    return new TreeColumns(
        all.stream().filter(it -> names.contains(it.name())).toList(), List.of(), values, false);
  }
}
