package dev.footfall.writer;

import dev.footfall.FootfallException;
import dev.footfall.store.Store;
import dev.footfall.store.event.IndexKey;
import dev.footfall.store.hbase.HBaseCalls;
import dev.footfall.store.hbase.KeyRange;
import dev.footfall.store.hbase.TableReader;
import dev.footfall.store.hbase.UnreadableDataException;
import java.nio.BufferUnderflowException;
import java.time.DateTimeException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.client.AsyncTable;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.util.Bytes;

/** The index as a set of rows, for auditing and mending it. */
public final class IndexTable {
  private final AsyncTable<?> table;
  private final HBaseCalls replies;

  public IndexTable(Store store) {
    table = store.connection().getTable(store.names().index());
    replies = store.replies();
  }

  /** The stream must be closed. */
  public Stream<IndexKey> scan(KeyRange range) {
    return new TableReader(table, replies)
        .scan(range.scan().setCacheBlocks(false))
        .map(row -> parse(row.getRow()));
  }

  /** Those of the rows that exist. */
  public List<IndexKey> present(List<IndexKey> keys) {
    List<Boolean> exist =
        replies.await(
            table.existsAll(keys.stream().map(key -> new Get(key.row())).toList()),
            "read " + table.getName());
    return IntStream.range(0, keys.size()).filter(exist::get).mapToObj(keys::get).toList();
  }

  public void add(IndexKey key) {
    replies.await(
        table.put(EventWriter.indexRow(key.row()).toPut(HConstants.LATEST_TIMESTAMP)),
        "write to " + table.getName());
  }

  public void remove(IndexKey key) {
    replies.await(table.delete(new Delete(key.row())), "delete from " + table.getName());
  }

  private IndexKey parse(byte[] row) {
    try {
      IndexKey key = IndexKey.parse(row);
      if (Arrays.equals(key.row(), row)) {
        return key;
      }
    } catch (DateTimeException | IndexOutOfBoundsException | BufferUnderflowException e) {
      throw foreign(row);
    }
    throw foreign(row);
  }

  private FootfallException foreign(byte[] row) {
    return new UnreadableDataException(
        "Row %s in %s is not an index row. Something else wrote it; delete it."
            .formatted(Bytes.toStringBinary(row), table.getName()));
  }
}
