package dev.footfall.writer;

import dev.footfall.UnavailableException;
import dev.footfall.store.Store;
import dev.footfall.store.hbase.HBaseCalls;
import dev.footfall.store.hbase.Pause;
import dev.footfall.store.hbase.StoreSettings;
import dev.footfall.store.meta.ColumnOwnership;
import dev.footfall.store.profile.ProfileKeys;
import dev.footfall.store.profile.ProfileRows;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.apache.commons.lang3.concurrent.BasicThreadFactory;
import org.apache.hadoop.hbase.client.AsyncTable;
import org.apache.hadoop.hbase.client.Get;
import org.apache.hadoop.hbase.client.Put;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Writes a row's imported cells again when the job writes that row whole, so that the table's TTL
 * does not take them first. It works in the background, on a thread that ends when it is idle.
 *
 * <p>The new stamp is from before the claims and the cells were read, and from before any open
 * import began. So an import, an erasure or a change of type that the read missed has a higher
 * stamp, and wins whichever lands first.
 */
final class ImportRenewer implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ImportRenewer.class);
  private static final int ROWS_AT_ONCE = 500;
  private static final int MOST_WAITING = 10_000;
  private static final long SKEW_MILLIS = 60_000;
  private static final long RETRY_MILLIS = 1_000;

  /** A cell is renewed at most so many times in a TTL. */
  private static final int MOST_RENEWALS = 64;

  /** The view's imported columns, and a stamp that is safe for cells that are read from now on. */
  private record Imports(@Nullable ProfileRows rows, long stamp, long usableUntil) {}

  private final Store store;
  private final String view;
  private final AsyncTable<?> table;
  private final long ttl;
  private final ExecutorService worker =
      new ThreadPoolExecutor(
          0,
          1,
          10,
          TimeUnit.SECONDS,
          new LinkedBlockingQueue<>(),
          BasicThreadFactory.builder().namingPattern("footfall-imports").daemon(true).build());
  private volatile Imports imports = new Imports(null, 0, 0);

  // Guarded by this.
  private final Queue<List<String>> waiting = new ArrayDeque<>();
  private boolean working;
  private @Nullable RuntimeException failure;

  ImportRenewer(Store store, String view) {
    this.store = store;
    this.view = view;
    table = store.connection().getTable(store.names().view(view));
    ttl = store.settings().get(StoreSettings.PROFILE_TTL).toMillis();
  }

  /** On the per-event path. Where nothing is imported, it only reads the claims now and then. */
  void renew(List<String> key) throws InterruptedException {
    Imports known = imports;
    if (known.rows() != null || System.currentTimeMillis() >= known.usableUntil()) {
      enqueue(key);
    }
  }

  /** Returns when every earlier renewal is done. */
  synchronized void flush() throws InterruptedException {
    while (healthy() && working) {
      wait();
    }
  }

  @Override
  public void close() {
    worker.shutdownNow();
  }

  private synchronized void enqueue(List<String> key) throws InterruptedException {
    while (healthy() && waiting.size() >= MOST_WAITING) {
      wait();
    }
    waiting.add(key);
    if (!working) {
      working = true;
      worker.execute(this::work);
    }
  }

  private synchronized boolean healthy() {
    if (failure != null) {
      throw failure;
    }
    return true;
  }

  private void work() {
    try {
      for (List<List<String>> keys = take(); !keys.isEmpty(); keys = take()) {
        renewPatiently(keys);
      }
    } catch (RuntimeException | Error e) {
      fail(e);
    }
  }

  private synchronized List<List<String>> take() {
    List<List<String>> keys = new ArrayList<>();
    while (keys.size() < ROWS_AT_ONCE && !waiting.isEmpty()) {
      keys.add(waiting.remove());
    }
    working = !keys.isEmpty();
    notifyAll();
    return keys;
  }

  private synchronized void fail(Throwable error) {
    failure = error instanceof RuntimeException e ? e : new IllegalStateException(error);
    notifyAll();
  }

  private void renewPatiently(List<List<String>> keys) {
    long began = System.nanoTime();
    while (true) {
      try {
        renewNow(keys);
        return;
      } catch (UnavailableException e) {
        if (HBaseCalls.permanent(e)
            || System.nanoTime() - began
                > store.settings().get(StoreSettings.WRITE_TIMEOUT).toNanos()) {
          throw e;
        }
        LOG.warn("Imported cells are not renewed yet. {}", e.getMessage());
        Pause.millis(RETRY_MILLIS);
      }
    }
  }

  private void renewNow(List<List<String>> keys) {
    if (System.currentTimeMillis() >= imports.usableUntil()) {
      imports = load();
    }
    ProfileRows rows = imports.rows();
    long stamp = imports.stamp();
    if (rows == null) {
      return;
    }
    List<Get> gets = keys.stream().map(key -> request(rows, key)).toList();
    List<Put> puts =
        store.replies().await(table.getAll(gets), "read " + table.getName()).stream()
            .filter(row -> !row.isEmpty())
            .flatMap(row -> rows.renewal(row, stamp - ttl / MOST_RENEWALS, stamp).stream())
            .map(write -> write.toPut(stamp))
            .toList();
    store.replies().await(table.putAll(puts), "write to " + table.getName());
  }

  private Imports load() {
    long now = System.currentTimeMillis();
    long margin = Math.min(SKEW_MILLIS, ttl / MOST_RENEWALS);
    ColumnOwnership claim = store.catalog().claims().of(ColumnOwnership.IMPORT, view).orElse(null);
    if (claim == null) {
      return new Imports(null, 0, now + margin);
    }
    long open = new OpenImports(store.meta(), view).earliest(now - ttl / 2);
    return new Imports(
        new ProfileRows(claim.view(), List.of(claim), Map.of(), false),
        Math.min(now, open) - margin,
        now + margin);
  }

  private static Get request(ProfileRows rows, List<String> key) {
    Get get = new Get(ProfileKeys.row(key));
    rows.names().forEach(name -> get.addColumn(name.family, name.qualifier));
    return get;
  }
}
