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
 * Sends batches to one table, and sends again the rows that fail, with backoff and under the same
 * stamp, so that a retry never beats a newer write.
 */
final class BatchSender implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(BatchSender.class);
  private static final long FIRST_BACKOFF_MILLIS = 100;
  private static final long LONGEST_BACKOFF_MILLIS = 5_000;

  private final AsyncTable<?> table;
  private final HBaseCalls replies;
  private final Duration timeout;
  private final WriteObserver observer;
  private final SizeLimits limits;
  private final ScheduledExecutorService retries;

  BatchSender(AsyncTable<?> table, HBaseCalls replies, Duration timeout, WriteObserver observer) {
    this.table = table;
    this.replies = replies;
    this.timeout = timeout;
    this.observer = observer;
    this.limits = new SizeLimits(table.getName(), table.getConfiguration(), observer);
    this.retries =
        new ScheduledThreadPoolExecutor(
            1, BasicThreadFactory.builder().namingPattern("footfall-retry").daemon(true).build());
  }

  String tableName() {
    return table.getName().getNameAsString();
  }

  /** Completes when every row is acknowledged, or fails with a message for the user. */
  CompletableFuture<Void> send(List<RowWrite> rows, long stamp) {
    Delivery delivery = new Delivery(stamp);
    delivery.attempt(rows);
    return delivery.done;
  }

  @Override
  public void close() {
    retries.shutdownNow();
  }

  /** One batch's attempts, which never overlap. Whatever goes wrong in them ends up in done. */
  @SuppressWarnings("FutureReturnValueIgnored")
  private final class Delivery {
    private final CompletableFuture<Void> done = new CompletableFuture<>();
    private final long started = System.nanoTime();
    private final long stamp;
    private long backoffMillis = FIRST_BACKOFF_MILLIS;

    Delivery(long stamp) {
      this.stamp = stamp;
    }

    void attempt(List<RowWrite> candidates) {
      guarded(
          () -> {
            List<RowWrite> rows = candidates.stream().filter(limits::fit).toList();
            List<Mutation> changes = rows.stream().map(row -> row.toMutation(stamp)).toList();
            List<CompletableFuture<Object>> results = table.batch(changes);
            CompletableFuture.allOf(results.toArray(CompletableFuture<?>[]::new))
                .whenComplete((nothing, error) -> guarded(() -> settle(rows, results)));
          });
    }

    private void settle(List<RowWrite> rows, List<CompletableFuture<Object>> results) {
      List<RowWrite> failed = new ArrayList<>();
      Throwable lastError = null;
      for (int i = 0; i < rows.size(); i++) {
        try {
          results.get(i).join();
        } catch (CompletionException e) {
          if (HBaseCalls.permanent(e) && !limits.learnFrom(e)) {
            throw replies.failure("write to " + tableName(), e);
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
        throw replies.failure("write to " + tableName() + " within " + limit, error);
      }
      String task = String.format(Locale.ROOT, "write %d rows to %s yet", rows.size(), tableName());
      LOG.warn("{}", replies.failure(task, error).getMessage());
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
