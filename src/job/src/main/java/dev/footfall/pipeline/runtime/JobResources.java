package dev.footfall.pipeline.runtime;

import dev.footfall.UnavailableException;
import dev.footfall.config.Settings;
import dev.footfall.store.Store;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.JobID;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The {@link Store}, the executor and the erasure poller that all of a job's operators in one
 * process share. Each is started on first use, and all are stopped when the last operator releases
 * them, so that no thread keeps a finished job's classes loaded.
 */
final class JobResources {
  private static final Logger LOG = LoggerFactory.getLogger(JobResources.class);
  private static final long POLL_PAUSE_MILLIS = 1_000;
  private static final Map<Key, JobResources> OPEN = new HashMap<>();

  /** The settings are part of the key because one SQL query may read several namespaces. */
  private record Key(JobID job, Map<String, String> settings) {}

  private final Key key;
  private final Settings settings;
  private final ErasureWatch erasures = new ErasureWatch();
  private final ScheduledThreadPoolExecutor executor;
  private volatile @Nullable Store store;
  private boolean polling;

  /** Guarded by {@code OPEN}. */
  private int users;

  private JobResources(Key key, Settings settings) {
    this.key = key;
    this.settings = settings;
    executor =
        new ScheduledThreadPoolExecutor(
            1,
            work -> {
              Thread thread = new Thread(work, "footfall-metadata-" + key.job());
              thread.setDaemon(true);
              return thread;
            });
  }

  /** Returns the job's resources. Each call must be matched by one {@link #release}. */
  static JobResources acquire(JobID job, Settings settings) {
    Key key = new Key(job, settings.asMap());
    synchronized (OPEN) {
      JobResources shared = OPEN.get(key);
      // A restarted task must not inherit a failed poller from tasks that have not closed yet.
      if (shared == null || shared.erasures.hasFailed()) {
        shared = new JobResources(key, settings);
        OPEN.put(key, shared);
      }
      shared.users++;
      return shared;
    }
  }

  void release() {
    synchronized (OPEN) {
      if (--users > 0) {
        return;
      }
      OPEN.remove(key, this);
    }
    shutDown();
  }

  /** Returns the store. No lock is held while connecting, so no caller waits for another. */
  Store store() {
    Store open = store;
    return open != null ? open : adopt(Store.open(settings));
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The watch receives the poller's failure.
  synchronized ErasureWatch watchErasures() {
    if (!polling) {
      polling = true;
      executor.scheduleWithFixedDelay(
          this::pollErasures, 0, POLL_PAUSE_MILLIS, TimeUnit.MILLISECONDS);
    }
    return erasures;
  }

  /**
   * Starts work at once. The pool grows by one thread until the work ends, so however many slow
   * calls are in progress, they delay neither each other nor the erasure poller.
   */
  Future<?> runInBackground(Runnable work) {
    FutureTask<?> task = new FutureTask<>(work, true);
    resizePool(1);
    executor.execute(
        () -> {
          task.run();
          resizePool(-1);
        });
    return task;
  }

  private synchronized void resizePool(int change) {
    executor.setCorePoolSize(executor.getCorePoolSize() + change);
  }

  private void pollErasures() {
    try {
      readErasures(store());
    } catch (RuntimeException e) {
      erasures.fail(e);
      // Throwing ends the periodic execution.
      throw e;
    } catch (Error e) {
      // The executor would hide the error, and the tasks would wait indefinitely.
      erasures.fail(new IllegalStateException("The erasure poller has stopped", e));
      throw e;
    }
  }

  /** An outage only makes the tasks wait, but a missing table fails them. */
  private void readErasures(Store tables) {
    long askedAt = System.currentTimeMillis();
    try {
      erasures.update(tables.erasures().read(erasures.latest()), askedAt);
    } catch (UnavailableException e) {
      if (Store.lacksSchema(e)) {
        throw e;
      }
      LOG.warn("The task is paused until it can read the list of erasures. {}", e.getMessage());
    }
  }

  /** Keeps the first store that is opened, and closes any that comes later or after shutdown. */
  private synchronized Store adopt(Store opened) {
    if (executor.isShutdown()) {
      opened.close();
      throw new CancellationException("The job's tasks have ended");
    }
    if (store == null) {
      store = opened;
    } else {
      opened.close();
    }
    return store;
  }

  private synchronized void shutDown() {
    executor.shutdownNow();
    if (store != null) {
      store.close();
    }
  }
}
