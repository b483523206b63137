package dev.footfall.writer;

import dev.footfall.store.Store;
import dev.footfall.store.hbase.KeyRange;
import dev.footfall.store.hbase.StoreSettings;
import dev.footfall.store.meta.VersionSweeps;
import dev.footfall.time.Durations;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.apache.commons.lang3.concurrent.BasicThreadFactory;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs a writer's share of a pipeline's {@link VersionSweep}s in the background. The table is swept
 * in parts, and the meta table says when each was last swept, so a restart neither repeats a sweep
 * nor puts it off.
 */
final class VersionSweeper implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(VersionSweeper.class);
  private static final List<KeyRange> PARTS = KeyRange.evenParts(16);
  private static final int SWEEPS_PER_RETENTION = 10;
  private static final long LONGEST_POLL_MILLIS = Duration.ofMinutes(5).toMillis();

  private final Store store;
  private final String pipeline;
  private final long interval;
  private final ScheduledExecutorService thread =
      new ScheduledThreadPoolExecutor(
          1, BasicThreadFactory.builder().namingPattern("footfall-sweeper").daemon(true).build());

  @SuppressWarnings("FutureReturnValueIgnored") // The task logs its own failures.
  VersionSweeper(Store store, String pipeline, int writer, int writers) {
    this.store = store;
    this.pipeline = pipeline;
    long retention = StoreSettings.versionRetention(store.settings()).toMillis();
    interval = Math.max(1_000, Math.min(Durations.DAY, retention / SWEEPS_PER_RETENTION));
    long poll = Math.min(interval, LONGEST_POLL_MILLIS);
    thread.scheduleWithFixedDelay(
        () -> sweepDueParts(writer, writers), poll, poll, TimeUnit.MILLISECONDS);
  }

  private void sweepDueParts(int writer, int writers) {
    try {
      VersionSweeps sweeps = store.catalog().sweeps();
      for (int part = writer; part < PARTS.size(); part += writers) {
        long now = System.currentTimeMillis();
        if (now - sweeps.sweptAt(pipeline, part) >= interval) {
          new VersionSweep(store).run(pipeline, PARTS.get(part), now);
          sweeps.recordSweep(pipeline, part, now);
        }
      }
    } catch (RuntimeException failure) {
      if (!thread.isShutdown()) {
        LOG.warn("Old versions wait for the next sweep.", failure);
      }
    }
  }

  @Override
  public void close() {
    thread.shutdownNow();
  }
}
