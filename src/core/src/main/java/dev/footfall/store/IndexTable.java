package dev.footfall.store;

import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.hbase.HConstants;
import org.apache.hadoop.hbase.client.AsyncTable;
import org.apache.hadoop.hbase.client.Delete;
import org.apache.hadoop.hbase.client.Get;

/** The index as a set of rows, for auditing and mending it. */
public final class IndexTable {
  private final AsyncTable<?> table;
  private final Replies replies;

  IndexTable(AsyncTable<?> table, Replies replies) {
    this.table = table;
    this.replies = replies;
  }

  /** The stream must be closed. */
  public Stream<IndexKey> scan(KeyRange range) {
    return new TableReader(table, replies)
        .scan(range.scan().setCacheBlocks(false))
        .map(row -> IndexKey.parse(row.getRow()));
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
        table.put(EventWriter.indexRow(key).toPut(HConstants.LATEST_TIMESTAMP)),
        "write to " + table.getName());
  }

  public void remove(IndexKey key) {
    replies.await(table.delete(new Delete(key.row())), "delete from " + table.getName());
  }
}
