package dev.footfall.admin;

import dev.footfall.FootfallException;
import dev.footfall.store.Store;
import dev.footfall.store.hbase.Pause;
import dev.footfall.store.meta.MetaTable;
import dev.footfall.store.meta.MetaTable.Stored;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A lock that lets only one command at a time start, stop or replace a pipeline's job. The lock is
 * a cell in the meta table that changes by compare-and-set. It is not reentrant.
 *
 * <p>The holder renews the lock by changing the cell regularly. A command that sees the cell stay
 * unchanged for a whole term may take the lock. The lock of a killed command therefore expires, and
 * clocks on different machines are never compared.
 */
public final class PipelineLock implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(PipelineLock.class);
  private static final String ROW = "locks";
  private static final Duration TERM = Duration.ofSeconds(10);
  private static final int RENEWALS_PER_TERM = 10;

  /**
   * The content of the lock's cell, stored as JSON.
   *
   * @param id an id that is unique to one acquisition
   * @param who the holder's user, process and start time, for messages
   */
  record Holder(String id, String who, long renewals, boolean released) {}

  private final MetaTable meta;
  private final String pipeline;
  private final Duration term;
  private final String id = UUID.randomUUID().toString();
  private final CountDownLatch closed = new CountDownLatch(1);

  private PipelineLock(MetaTable meta, String pipeline, Duration term) {
    this.meta = meta;
    this.pipeline = pipeline;
    this.term = term;
  }

  /**
   * Takes the lock, and creates the meta table first if it is missing. If another command holds the
   * lock, this waits a few seconds, and then throws an error that names the holder if it is still
   * active.
   */
  public static PipelineLock acquire(Store store, String pipeline, Consumer<String> progress) {
    return acquire(store, pipeline, progress, TERM);
  }

  static PipelineLock acquire(
      Store store, String pipeline, Consumer<String> progress, Duration term) {
    new TableCreator(store).ensure(List.of(TableLayout.meta(store.names().meta())));
    PipelineLock lock = new PipelineLock(store.meta(), pipeline, term);
    lock.take(progress);
    Thread renewer = new Thread(lock::keepRenewing, "footfall-lock");
    renewer.setDaemon(true);
    renewer.start();
    return lock;
  }

  /**
   * Renews the lock for another term. Throws if another command has taken the lock, which can
   * happen while this process is suspended or cannot reach HBase.
   */
  public void requireHeld() {
    if (!renew(false)) {
      throw new FootfallException(
          "This command was held up for so long that another has taken over the pipeline '%s'. See `footfall status`, and run it again if it is still needed."
              .formatted(pipeline));
    }
  }

  /** Releases the lock. Calling this again has no effect. */
  @Override
  public void close() {
    if (closed.getCount() > 0) {
      closed.countDown();
      try {
        renew(true);
      } catch (FootfallException | CancellationException e) {
        LOG.warn("The lock on the pipeline '{}' is left to expire. {}", pipeline, e.getMessage());
      }
    }
  }

  private void take(Consumer<String> progress) {
    long began = System.nanoTime();
    Holder watched = null;
    long watchedSince = began;
    while (true) {
      // Take the time before the read, so that a slow reply does not make the holder look dead.
      long asked = System.nanoTime();
      Stored<Holder> stored = read();
      Holder holder = stored == null ? null : stored.value();
      if (holder != null && holder.id().equals(id)) {
        // Our previous write succeeded, but its acknowledgement was lost.
        return;
      } else if (holder == null
          || holder.released()
          || (holder.equals(watched) && asked - watchedSince > term.toNanos())) {
        if (meta.replace(ROW, pipeline, stored, new Holder(id, thisProcess(), 0, false))) {
          return;
        }
      } else if (!holder.equals(watched)) {
        if (watched == null) {
          progress.accept(
              "Waiting for %s, who holds the lock on the pipeline '%s'."
                  .formatted(holder.who(), pipeline));
        } else if (asked - began > term.toNanos() / 2) {
          throw new FootfallException(
              "Pipeline '%s' is being changed by %s. This command has changed nothing; run it again when that one has ended."
                  .formatted(pipeline, holder.who()));
        }
        watched = holder;
        watchedSince = System.nanoTime();
      }
      Pause.millis(term.toMillis() / RENEWALS_PER_TERM / 4);
    }
  }

  private void keepRenewing() {
    try {
      boolean held = true;
      while (held && !closed.await(term.toMillis() / RENEWALS_PER_TERM, TimeUnit.MILLISECONDS)) {
        try {
          held = renew(false);
        } catch (FootfallException e) {
          LOG.warn("Could not renew the lock on the pipeline '{}'. {}", pipeline, e.getMessage());
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  /** Renews or releases the lock. Returns false if this object no longer holds it. */
  private boolean renew(boolean release) {
    while (true) {
      Stored<Holder> stored = read();
      if (stored == null || stored.value().released() || !stored.value().id().equals(id)) {
        return false;
      }
      Holder holder = stored.value();
      if (meta.replace(
          ROW, pipeline, stored, new Holder(id, holder.who(), holder.renewals() + 1, release))) {
        return true;
      }
    }
  }

  private @Nullable Stored<Holder> read() {
    return meta.read(ROW, pipeline, Holder.class).orElse(null);
  }

  /** Describes this process. The command line is left out because it may contain secrets. */
  private static String thisProcess() {
    return "%s (process %s, since %s)"
        .formatted(
            System.getProperty("user.name"),
            ManagementFactory.getRuntimeMXBean().getName(),
            Instant.now().truncatedTo(ChronoUnit.SECONDS));
  }
}
