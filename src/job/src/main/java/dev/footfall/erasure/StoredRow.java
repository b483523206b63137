package dev.footfall.erasure;

import dev.footfall.event.Event;
import dev.footfall.store.Store;
import dev.footfall.store.event.EventReader;
import dev.footfall.store.event.EventRowCodec;
import dev.footfall.store.event.SourceCell;
import dev.footfall.store.event.StoredEvent;
import dev.footfall.store.hbase.KeyRange;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.hbase.Cell;
import org.apache.hadoop.hbase.CellUtil;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Put;
import org.apache.hadoop.hbase.client.Result;
import org.apache.hadoop.hbase.client.RowMutations;

/** A stored event or version, with the HBase row that it was read from. */
record StoredRow(TableName table, Result row, StoredEvent stored) {

  /** Returns the events or versions in a range of a table that exists. Close the stream. */
  static Stream<StoredRow> scan(Store store, TableName table, KeyRange range) {
    EventReader reader = store.uncheckedEvents();
    return store
        .reader(table)
        .scan(range.scan().setCacheBlocks(false))
        .flatMap(row -> reader.decode(row).map(it -> new StoredRow(table, row, it)).stream());
  }

  /** Rewrites the row with its original cell timestamp, so that its expiry time does not change. */
  void replace(Store store, Event event) {
    Cell source = row.getColumnLatestCell(SourceCell.NAME.family, SourceCell.NAME.qualifier);
    boolean packed = !SourceCell.decode(CellUtil.cloneValue(source)).packed().isEmpty();
    Put put =
        new EventRowCodec(stored.schema())
            .encode(row.getRow(), event, packed)
            .toPut(source.getTimestamp());
    Delete rest = new Delete(row.getRow());
    for (Cell cell : row.rawCells()) {
      if (!put.has(CellUtil.cloneFamily(cell), CellUtil.cloneQualifier(cell))) {
        rest.addColumns(
            CellUtil.cloneFamily(cell), CellUtil.cloneQualifier(cell), cell.getTimestamp());
      }
    }
    try {
      RowMutations both = RowMutations.of(rest.isEmpty() ? List.of(put) : List.of(put, rest));
      store.calls().await(store.connection().getTable(table).mutateRow(both), "write to " + table);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
