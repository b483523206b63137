package dev.footfall.pipeline.runtime;

import dev.footfall.UnavailableException;
import dev.footfall.config.Settings;
import dev.footfall.store.Store;
import dev.footfall.store.meta.Erasures;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a task told of erasures. An erasure takes effect later than a reading is trusted, so a task
 * that asks before each step knows of it in time. While HBase does not answer, the task waits.
 */
public final class ErasureWatch implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ErasureWatch.class);
  private static final long PAUSE_MILLIS = 1_000;
  private static final long WAIT_MILLIS = 5;
  private static final long TRUSTED_MILLIS = Erasures.TRUSTED.toMillis();

  private record Reading(Erasures erasures, long trustedUntil) {}

  private final Thread thread;
  private volatile Reading reading = new Reading(Erasures.NONE, Long.MAX_VALUE);
  private volatile @Nullable RuntimeException failure;

  /** Unless {@code wanted}, there are never any. */
  public ErasureWatch(Settings settings, boolean wanted) {
    thread = new Thread(() -> watch(settings), "footfall-erasures");
    if (wanted) {
      reading = new Reading(Erasures.NONE, Long.MIN_VALUE);
      thread.setDaemon(true);
      thread.start();
    }
  }

  /** This is the per-event path. */
  public Erasures current(long wall) throws InterruptedException {
    Reading latest = reading;
    while (latest.trustedUntil() < wall) {
      RuntimeException cause = failure;
      if (cause != null) {
        throw Restarts.classify(cause);
      }
      Thread.sleep(WAIT_MILLIS);
      latest = reading;
    }
    return latest.erasures();
  }

  @Override
  public void close() {
    thread.interrupt();
  }

  private void watch(Settings settings) {
    try (Store store = Store.open(settings)) {
      while (true) {
        readOnce(store);
        Thread.sleep(PAUSE_MILLIS);
      }
    } catch (InterruptedException | CancellationException closed) {
      LOG.debug("The watch for erasures has ended");
    } catch (RuntimeException e) {
      failure = e;
    }
  }

  private void readOnce(Store store) {
    long asked = System.currentTimeMillis();
    try {
      reading = new Reading(store.erasures().read(reading.erasures()), asked + TRUSTED_MILLIS);
    } catch (UnavailableException e) {
      if (Store.lacksSchema(e)) {
        throw e;
      }
      LOG.warn("The task waits to hear of erasures. {}", e.getMessage());
    }
  }
}
