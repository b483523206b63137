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

/**
 * Reads, adds and removes individual rows of the index table, synchronously. {@code verify},
 * erasure and the SQL catalog use this class, while the job writes through {@link EventWriter}.
 */
public final class IndexTable {
  private final AsyncTable<?> table;
  private final HBaseCalls calls;

  public IndexTable(Store store) {
    table = store.connection().getTable(store.names().index());
    calls = store.calls();
  }

  /** Scans a range of the index. The caller must close the stream. */
  public Stream<IndexKey> scan(KeyRange range) {
    return new TableReader(table, calls)
        .scan(range.scan().setCacheBlocks(false))
        .map(row -> parse(row.getRow()));
  }

  /** Returns the keys that have a row in the index. */
  public List<IndexKey> present(List<IndexKey> keys) {
    List<Boolean> exist =
        calls.await(
            table.existsAll(keys.stream().map(key -> new Get(key.row())).toList()),
            "read " + table.getName());
    return IntStream.range(0, keys.size()).filter(exist::get).mapToObj(keys::get).toList();
  }

  public void add(IndexKey key) {
    calls.await(
        table.put(EventWriter.indexRow(key.row()).toPut(HConstants.LATEST_TIMESTAMP)),
        "write to " + table.getName());
  }

  public void remove(IndexKey key) {
    calls.await(table.delete(new Delete(key.row())), "delete from " + table.getName());
  }

  private IndexKey parse(byte[] row) {
    try {
      IndexKey key = IndexKey.parse(row);
      if (Arrays.equals(key.row(), row)) {
        return key;
      }
    } catch (DateTimeException | IndexOutOfBoundsException | BufferUnderflowException e) {
      throw notAnIndexRow(row);
    }
    throw notAnIndexRow(row);
  }

  private FootfallException notAnIndexRow(byte[] row) {
    return new UnreadableDataException(
        "Row %s in %s is not an index row. Something else wrote it; delete it."
            .formatted(Bytes.toStringBinary(row), table.getName()));
  }
}
