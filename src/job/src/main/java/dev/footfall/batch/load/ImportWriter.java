package dev.footfall.batch.load;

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
import org.apache.hadoop.hbase.TableName;
import org.apache.hadoop.hbase.client.Mutation;
import org.apache.hadoop.hbase.util.Bytes;
import org.jspecify.annotations.Nullable;

/**
 * Writes imported columns of a view, by put or by bulk load. Of two rows with one key, the later
 * wins.
 */
public final class ImportWriter implements AutoCloseable {
  private static final long SORTED_BYTES = 128 << 20;
  private static final int PUTS_AT_ONCE = 1_000;

  private final Store store;
  private final TableName table;
  private final ProfileRows rows;
  private final @Nullable BulkTable files;
  private final NavigableMap<byte[], RowWrite> waiting = new TreeMap<>(Bytes.BYTES_COMPARATOR);
  private final long asOf = System.currentTimeMillis();
  private final OpenImports open;
  private final String id;
  private long waitingBytes;
  private long stamp;

  /**
   * The columns must have been claimed. With a staging folder, nothing shows before {@link
   * #finish}.
   */
  public ImportWriter(Store store, ViewSchema columns, @Nullable String staging) {
    this.store = store;
    table = store.names().view(columns.name());
    ColumnOwnership claim =
        store.catalog().claims().of(ColumnOwnership.IMPORT, columns.name()).orElseThrow();
    rows = new ProfileRows(columns, List.of(claim), Map.of(), false);
    files = staging == null ? null : new BulkTable(store, table, staging);
    stamp =
        claim.meanings().values().stream()
            .mapToLong(ColumnOwnership.Meaning::above)
            .max()
            .orElse(0);
    open = new OpenImports(store.meta(), columns.name());
    id = open.begin(asOf);
  }

  public void write(List<String> key, @Nullable Object[] values) throws IOException {
    RowWrite row = rows.encode(new Profile(key, asOf, values, null));
    waiting.put(row.row(), row);
    waitingBytes += row.bytes();
    if (waitingBytes >= SORTED_BYTES || (files == null && waiting.size() >= PUTS_AT_ONCE)) {
      drain();
    }
  }

  public void finish() throws IOException {
    drain();
    if (files != null) {
      files.load(files.finish());
    }
  }

  /** Deletes the imported cells of some rows. Other writers' cells stay. */
  public void withdraw(List<List<String>> keys) {
    List<Mutation> deletes =
        keys.stream().map(key -> rows.delete(key, stamp).toMutation(stamp)).toList();
    store
        .replies()
        .await(store.connection().getTable(table).batchAll(deletes), "delete from " + table);
  }

  /** How long the table keeps a cell. */
  public Duration lifetime() {
    return store.lifetime(table);
  }

  @Override
  public void close() throws IOException {
    if (files != null) {
      files.close();
    }
    open.end(id);
  }

  private void drain() throws IOException {
    stamp = Math.max(stamp + 1, System.currentTimeMillis());
    if (files == null) {
      store
          .replies()
          .await(
              store
                  .connection()
                  .getTable(table)
                  .putAll(waiting.values().stream().map(row -> row.toPut(stamp)).toList()),
              "write to " + table);
    } else {
      for (RowWrite row : waiting.values()) {
        files.append(row, stamp);
      }
    }
    waiting.clear();
    waitingBytes = 0;
  }
}
