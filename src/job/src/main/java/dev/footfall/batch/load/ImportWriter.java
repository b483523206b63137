package dev.footfall.batch.load;

import dev.footfall.admin.ImportMark;
import dev.footfall.schema.Profile;
import dev.footfall.schema.ViewSchema;
import dev.footfall.store.Store;
import dev.footfall.store.hbase.RowWrite;
import dev.footfall.store.meta.ColumnOwnership;
import dev.footfall.store.profile.ProfileRows;
import dev.footfall.writer.OpenImports;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Mutation;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * Writes imported columns to a view's table, with puts or by bulk load. Rows are buffered and
 * sorted by row key. If two rows have the same key, the later one wins.
 */
public final class ImportWriter implements AutoCloseable {
  private static final long MAX_BUFFERED_BYTES = 128 << 20;
  private static final int PUTS_PER_BATCH = 1_000;

  private final Store store;
  private final TableName table;
  private final ProfileRows rows;
  private final @Nullable BulkTable files;
  private final NavigableMap<byte[], RowWrite> buffer = new TreeMap<>(Bytes.BYTES_COMPARATOR);
  private final long asOf = System.currentTimeMillis();
  private final OpenImports open;
  private final String id;
  private final ImportMark mark;
  private long bufferedBytes;

  /** Whether a change was sent to HBase and has not been acknowledged. */
  private boolean inDoubt;

  private long timestamp;

  /**
   * Starts an import, which must already be recorded as the owner of the columns. With a staging
   * folder, the rows are bulk loaded and none is visible before {@link #finish}.
   */
  public ImportWriter(Store store, ViewSchema columns, @Nullable Staging staging) {
    this.store = store;
    table = store.names().view(columns.name());
    ColumnOwnership ownership =
        store.catalog().ownership().of(ColumnOwnership.IMPORT, columns.name()).orElseThrow();
    rows = new ProfileRows(columns, List.of(ownership), Map.of(), false);
    files = staging == null ? null : new BulkTable(store, table, staging);
    timestamp =
        ownership.meanings().values().stream()
            .mapToLong(ColumnOwnership.Meaning::above)
            .max()
            .orElse(0);
    open = new OpenImports(store.meta(), columns.name());
    id = open.begin(asOf);
    mark = ImportMark.set(store, columns.name());
  }

  public void write(List<String> key, @Nullable Object[] values) throws IOException {
    RowWrite row = rows.encode(new Profile(key, asOf, values, null));
    buffer.put(row.row(), row);
    bufferedBytes += row.bytes();
    if (bufferedBytes >= MAX_BUFFERED_BYTES || (files == null && buffer.size() >= PUTS_PER_BATCH)) {
      flush();
    }
  }

  public void finish() throws IOException {
    flush();
    if (files != null) {
      List<String> finished = files.finish();
      inDoubt = true;
      files.load(finished);
      inDoubt = false;
    }
  }

  /** Deletes the imported cells of some rows. Other writers' cells stay. */
  public void withdraw(List<List<String>> keys) {
    List<Mutation> deletes =
        keys.stream().map(key -> rows.delete(key, timestamp).toMutation(timestamp)).toList();
    await(store.connection().getTable(table).batchAll(deletes), "delete from " + table);
  }

  /** How long the table keeps a cell. */
  public Duration lifetime() {
    return store.ttl(table);
  }

  @Override
  public void close() throws IOException {
    if (inDoubt) {
      mark.abandon();
    } else {
      mark.clear();
    }
    if (files != null) {
      files.close();
    }
    open.end(id);
  }

  private void await(CompletableFuture<?> change, String what) {
    inDoubt = true;
    store.calls().await(change, what);
    inDoubt = false;
  }

  private void flush() throws IOException {
    timestamp = Math.max(timestamp + 1, System.currentTimeMillis());
    if (files == null) {
      await(
          store
              .connection()
              .getTable(table)
              .putAll(buffer.values().stream().map(row -> row.toPut(timestamp)).toList()),
          "write to " + table);
    } else {
      for (RowWrite row : buffer.values()) {
        files.append(row, timestamp);
      }
    }
    buffer.clear();
    bufferedBytes = 0;
  }
}
