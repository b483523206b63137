package dev.footfall.writer;

import dev.footfall.FootfallException;
import dev.footfall.store.Store;
import dev.footfall.store.hbase.HBaseCalls;
import dev.footfall.store.hbase.KeyRange;
import dev.footfall.store.hbase.Pause;
import dev.footfall.store.hbase.ScanPage;
import dev.footfall.store.meta.ColumnOwnership;
import dev.footfall.store.profile.ProfileKeys;
import dev.footfall.store.profile.ProfileRows;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.TableNotFoundException;
import org.apache.hadoop.hbase.client.AsyncTable;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.Scan;
import org.apache.hadoop.hbase.filter.KeyOnlyFilter;
import org.apache.hadoop.hbase.util.Bytes;

/**
 * Scans a view's rows after its features have changed. It deletes the cells of the columns that the
 * pipeline has retired, and returns the keys of the rows that the pipeline must write again.
 */
public final class RowCleaner {
  private static final byte[] FAMILY = Bytes.toBytes(ProfileRows.FAMILY);

  private final AsyncTable<?> table;
  private final HBaseCalls calls;
  private final ColumnOwnership ownership;
  private final Map<String, Long> retired;

  /** Creates a cleaner. The pipeline must own columns in the view, or have owned some before. */
  public RowCleaner(Store store, String pipeline, String view) {
    table = store.connection().getTable(store.names().view(view));
    calls = store.calls();
    ownership = store.catalog().ownership().of(pipeline, view).orElseThrow();
    retired = retiredCells(ownership);
  }

  /** Waits until no reader expects the retired cells, and returns this cleaner. */
  public RowCleaner afterNotice() {
    Pause.millis(ownership.noticeLeft());
    return this;
  }

  /**
   * Cleans the first {@code limit} rows of the range. A table that has been dropped is treated as
   * empty.
   */
  public ScanPage<List<String>> next(KeyRange range, int limit) {
    try {
      Scan scan =
          range
              .scan()
              .addFamily(FAMILY)
              .setFilter(new KeyOnlyFilter())
              .setCacheBlocks(false)
              .setLimit(limit);
      List<Result> rows = calls.await(table.scanAll(scan), "read " + table.getName());
      List<Delete> deletes =
          rows.stream()
              .map(row -> deletion(row, retired))
              .filter(delete -> !delete.isEmpty())
              .toList();
      calls.await(table.deleteAll(deletes), "delete from " + table.getName());
      List<List<String>> keys =
          rows.stream()
              .filter(this::isProfile)
              .map(row -> ProfileKeys.parse(row.getRow(), ownership.view().keys().size()))
              .toList();
      return ScanPage.of(keys, rows, range, rows.size() < limit);
    } catch (FootfallException e) {
      if (HBaseCalls.has(e, TableNotFoundException.class)) {
        return new ScanPage<>(List.of(), 0, null);
      }
      throw e;
    }
  }

  /**
   * Builds the deletion of the owners' cells in a row, both current and retired. The result is
   * empty if the row has no such cell, and must then not be sent: an empty delete removes the whole
   * row.
   */
  public static Delete deletionOfAllCells(List<ColumnOwnership> owners, Result row) {
    Map<String, Long> upTo = new HashMap<>();
    for (ColumnOwnership owner : owners) {
      retiredCells(owner).forEach((qualifier, last) -> upTo.merge(qualifier, last, Math::max));
      for (String qualifier : owner.meanings().keySet()) {
        upTo.put(qualifier, Long.MAX_VALUE);
        upTo.put(ProfileRows.EMPTY_MARK + qualifier, Long.MAX_VALUE);
      }
      if (owner.hasFeatures()) {
        upTo.put(owner.asOfQualifier(), Long.MAX_VALUE);
      }
    }
    return deletion(row, upTo);
  }

  /**
   * Maps each qualifier that the owner has given up to the highest timestamp that it can have used.
   */
  private static Map<String, Long> retiredCells(ColumnOwnership owner) {
    Map<String, Long> upTo = new HashMap<>(owner.retired());
    owner
        .retired()
        .forEach((qualifier, last) -> upTo.put(ProfileRows.EMPTY_MARK + qualifier, last));
    if (!owner.hasFeatures()) {
      upTo.put(owner.asOfQualifier(), owner.retiredUpTo());
    }
    return upTo;
  }

  /**
   * Each delete marker has the timestamp of the cell that was read, so it cannot hide a later
   * write, such as one by the qualifier's next owner.
   */
  private static Delete deletion(Result row, Map<String, Long> upTo) {
    Delete delete = new Delete(row.getRow());
    for (Cell cell : row.rawCells()) {
      if (CellUtil.matchingFamily(cell, FAMILY)
          && cell.getTimestamp() <= upTo.getOrDefault(qualifier(cell), -1L)) {
        delete.addColumns(FAMILY, CellUtil.cloneQualifier(cell), cell.getTimestamp());
      }
    }
    return delete;
  }

  /**
   * Whether the pipeline has written this row. A row without the pipeline's as-of cell has only
   * other writers' cells.
   */
  private boolean isProfile(Result row) {
    return row.containsColumn(FAMILY, Bytes.toBytes(ownership.asOfQualifier()));
  }

  private static String qualifier(Cell cell) {
    return Bytes.toString(CellUtil.cloneQualifier(cell));
  }
}
