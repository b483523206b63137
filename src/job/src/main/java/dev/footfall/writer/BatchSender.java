package dev.footfall.writer;

import dev.footfall.store.hbase.HBaseCalls;
import dev.footfall.store.hbase.RowWrite;
import dev.footfall.time.Durations;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.apache.commons.lang3.concurrent.BasicThreadFactory;
import org.apache.hadoop.hbase.client.AsyncTable;
import org.apache.hadoop.hbase.client.Mutation;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends batches to one table, and retries the rows that fail, with exponential backoff. A retry
 * uses the cell timestamp of the first attempt, so it can never overwrite a newer write.
 */
final class BatchSender implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(BatchSender.class);
  private static final long FIRST_BACKOFF_MILLIS = 100;
  private static final long LONGEST_BACKOFF_MILLIS = 5_000;

  private final AsyncTable<?> table;
  private final HBaseCalls calls;
  private final Duration timeout;
  private final WriteObserver observer;
  private final SizeLimits limits;
  private final ScheduledExecutorService retries;

  BatchSender(AsyncTable<?> table, HBaseCalls calls, Duration timeout, WriteObserver observer) {
    this.table = table;
    this.calls = calls;
    this.timeout = timeout;
    this.observer = observer;
    this.limits = new SizeLimits(table.getName(), table.getConfiguration(), observer);
    this.retries =
        new ScheduledThreadPoolExecutor(
            1, BasicThreadFactory.builder().namingPattern("footfall-retry").daemon(true).build());
  }

  /** The size above which a cell is stored empty, as far as it is known. */
  long cellLimit() {
    return limits.cellBytes();
  }

  String tableName() {
    return table.getName().getNameAsString();
  }

  /**
   * Sends a batch. The future completes when HBase has acknowledged every row. It fails, with a
   * message for the user, on a permanent error or when the write timeout has passed.
   */
  CompletableFuture<Void> send(List<RowWrite> rows, long timestamp) {
    PendingBatch batch = new PendingBatch(timestamp);
    batch.attempt(rows);
    return batch.done;
  }

  @Override
  public void close() {
    retries.shutdownNow();
  }

  /**
   * The attempts to write one batch, which run one after another. An error that is not retried
   * fails {@code done}, so the other futures can be ignored.
   */
  @SuppressWarnings("FutureReturnValueIgnored")
  private final class PendingBatch {
    private final CompletableFuture<Void> done = new CompletableFuture<>();
    private final long started = System.nanoTime();
    private final long timestamp;
    private long backoffMillis = FIRST_BACKOFF_MILLIS;

    PendingBatch(long timestamp) {
      this.timestamp = timestamp;
    }

    void attempt(List<RowWrite> candidates) {
      guarded(
          () -> {
            List<RowWrite> rows = candidates.stream().filter(limits::fit).toList();
            List<Mutation> changes = rows.stream().map(row -> row.toMutation(timestamp)).toList();
            List<CompletableFuture<Object>> results = table.batch(changes);
            CompletableFuture.allOf(results.toArray(CompletableFuture<?>[]::new))
                .whenComplete((nothing, error) -> guarded(() -> handleResults(rows, results)));
          });
    }

    private void handleResults(List<RowWrite> rows, List<CompletableFuture<Object>> results) {
      List<RowWrite> failed = new ArrayList<>();
      Throwable lastError = null;
      for (int i = 0; i < rows.size(); i++) {
        try {
          results.get(i).join();
        } catch (CompletionException e) {
          if (HBaseCalls.permanent(e) && !limits.learnFrom(e)) {
            throw calls.failure("write to " + tableName(), e);
          }
          failed.add(rows.get(i));
          lastError = e;
        }
      }
      long millis = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - started);
      if (failed.size() < rows.size()) {
        observer.written(rows.size() - failed.size(), millis);
      }
      if (lastError == null) {
        done.complete(null);
      } else {
        retry(failed, lastError, millis);
      }
    }

    private void retry(List<RowWrite> rows, Throwable error, long millis) {
      if (millis >= timeout.toMillis()) {
        String limit = Durations.format(timeout.toMillis());
        throw calls.failure("write to " + tableName() + " within " + limit, error);
      }
      String task = String.format(Locale.ROOT, "write %d rows to %s yet", rows.size(), tableName());
      LOG.warn("{}", calls.failure(task, error).getMessage());
      observer.retried(rows.size());
      long pause = ThreadLocalRandom.current().nextLong(backoffMillis / 2, backoffMillis);
      backoffMillis = Math.min(2 * backoffMillis, LONGEST_BACKOFF_MILLIS);
      retries.schedule(() -> attempt(rows), pause, TimeUnit.MILLISECONDS);
    }

    private void guarded(Runnable step) {
      try {
        step.run();
      } catch (RuntimeException | Error e) {
        done.completeExceptionally(e);
      }
    }
  }
}
