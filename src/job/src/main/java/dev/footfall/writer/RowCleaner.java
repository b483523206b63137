package dev.footfall.writer;

import dev.footfall.FootfallException;
import dev.footfall.store.Store;
import dev.footfall.store.hbase.HBaseCalls;
import dev.footfall.store.hbase.KeyRange;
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
 * Goes over a view's rows after its features have changed. It deletes the cells that the pipeline
 * has given up, and lists the keys whose rows the pipeline must write again.
 */
public final class RowCleaner {
  private static final byte[] FAMILY = Bytes.toBytes(ProfileRows.FAMILY);

  private final AsyncTable<?> table;
  private final HBaseCalls replies;
  private final ColumnOwnership claim;
  private final Map<String, Long> doomed;

  /** The pipeline must have the view, or have had it. */
  public RowCleaner(Store store, String pipeline, String view) {
    table = store.connection().getTable(store.names().view(view));
    replies = store.replies();
    claim = store.catalog().claims().of(pipeline, view).orElseThrow();
    doomed = new HashMap<>(claim.retired());
    claim
        .retired()
        .forEach((qualifier, upTo) -> doomed.put(ProfileRows.EMPTY_MARK + qualifier, upTo));
    if (!claim.hasFeatures()) {
      doomed.put(claim.instant(), claim.retiredUpTo());
    }
  }

  /** Tidies the range's first rows. A table that has been removed has none. */
  public ScanPage<List<String>> next(KeyRange range, int limit) {
    try {
      Scan scan =
          range
              .scan()
              .addFamily(FAMILY)
              .setFilter(new KeyOnlyFilter())
              .setCacheBlocks(false)
              .setLimit(limit);
      List<Result> rows = replies.await(table.scanAll(scan), "read " + table.getName());
      List<Delete> deletes =
          rows.stream().map(this::delete).filter(delete -> !delete.isEmpty()).toList();
      replies.await(table.deleteAll(deletes), "delete from " + table.getName());
      List<List<String>> keys =
          rows.stream()
              .filter(this::isProfile)
              .map(row -> ProfileKeys.parse(row.getRow(), claim.view().keys().size()))
              .toList();
      return ScanPage.of(keys, rows, range, rows.size() < limit);
    } catch (FootfallException e) {
      if (HBaseCalls.has(e, TableNotFoundException.class)) {
        return new ScanPage<>(List.of(), 0, null);
      }
      throw e;
    }
  }

  /** Each marker covers only the cell that was seen, so a later owner's writes are safe from it. */
  private Delete delete(Result row) {
    Delete delete = new Delete(row.getRow());
    for (Cell cell : row.rawCells()) {
      if (cell.getTimestamp() <= doomed.getOrDefault(qualifier(cell), -1L)) {
        delete.addColumns(FAMILY, CellUtil.cloneQualifier(cell), cell.getTimestamp());
      }
    }
    return delete;
  }

  /** A row without the pipeline's instant holds only the cells of others. */
  private boolean isProfile(Result row) {
    return row.containsColumn(FAMILY, Bytes.toBytes(claim.instant()));
  }

  private static String qualifier(Cell cell) {
    return Bytes.toString(CellUtil.cloneQualifier(cell));
  }
}
