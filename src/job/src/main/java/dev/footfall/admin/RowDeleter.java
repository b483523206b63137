package dev.footfall.admin;

import dev.footfall.store.Store;
import dev.footfall.store.hbase.KeyRange;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.AsyncTable;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Result;

/**
 * Scans a table and deletes the rows or cells that the caller selects. Each method returns the
 * number of rows that it changed. A table that does not exist is treated as empty.
 */
record RowDeleter(Store store) {
  private static final int BATCH_ROWS = 1_000;

  long deleteRows(TableName table, KeyRange range, Predicate<Result> wanted) {
    return delete(
        table, range, row -> Optional.of(row).filter(wanted).map(it -> new Delete(it.getRow())));
  }

  /**
   * Applies the deletion that the function builds for each row. A deletion that names no cell is
   * skipped, because HBase would delete the whole row.
   */
  long deleteCells(TableName table, Function<Result, Delete> cells) {
    return delete(
        table, KeyRange.ALL, row -> Optional.of(cells.apply(row)).filter(it -> !it.isEmpty()));
  }

  long delete(TableName name, KeyRange range, Function<Result, Optional<Delete>> deletion) {
    if (!store.exists(name)) {
      return 0;
    }
    List<Delete> deletes;
    try (Stream<Result> rows = store.reader(name).scan(range.scan().setCacheBlocks(false))) {
      deletes = rows.map(deletion).flatMap(Optional::stream).toList();
    }
    AsyncTable<?> table = store.connection().getTable(name);
    for (int from = 0; from < deletes.size(); from += BATCH_ROWS) {
      List<Delete> batch = deletes.subList(from, Math.min(deletes.size(), from + BATCH_ROWS));
      store.calls().await(table.deleteAll(batch), "delete from " + name);
    }
    return deletes.size();
  }
}
