package dev.footfall.writer;

import dev.footfall.FootfallException;
import dev.footfall.store.hbase.HBaseCalls;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Issues strictly increasing cell timestamps under a lease. Each timestamp is higher than those of
 * all earlier writers, and no higher than the lease's stored ceiling. A background thread renews
 * the lease, which keeps the ceiling one term ahead of the clock. At most one timestamp is issued
 * per millisecond, so timestamps cannot drift ahead of the clock.
 *
 * <p>While HBase is down, the ceiling cannot be raised, so the writer waits. It continues when
 * HBase returns, unless another writer has taken the lease in the meantime.
 */
final class LeasedTimestamps implements CellTimestamps, AutoCloseable {
  static final Duration TERM = Duration.ofSeconds(5);

  private static final Logger LOG = LoggerFactory.getLogger(LeasedTimestamps.class);
  private static final int RENEWALS_PER_TERM = 5;
  private static final long RELEASE_MILLIS = 1_000;

  private final LeaseCell lease;
  private final Consumer<RuntimeException> onLoss;
  private final long floor;
  private final long acquiredNanos = System.nanoTime();
  private final CountDownLatch closing = new CountDownLatch(1);
  private final Thread renewer = new Thread(this::renewUntilClosed, "footfall-lease");
  private volatile long last;
  private volatile long ceiling;
  private volatile @Nullable RuntimeException loss;

  private LeasedTimestamps(LeaseCell lease, long floor, Consumer<RuntimeException> onLoss) {
    this.lease = lease;
    this.floor = floor;
    this.onLoss = onLoss;
    this.last = floor;
  }

  /**
   * Waits until earlier writers of the same rows have released or lost their leases, and throws if
   * one of them keeps running.
   *
   * @param above all timestamps will be higher than this
   * @param onLoss called from the background thread if the lease is lost or can never be renewed
   */
  static LeasedTimestamps acquire(LeaseCell lease, long above, Consumer<RuntimeException> onLoss) {
    LeasedTimestamps timestamps =
        new LeasedTimestamps(lease, Math.max(above, lease.acquire()), onLoss);
    timestamps.renewer.setDaemon(true);
    timestamps.renewer.start();
    return timestamps;
  }

  @Override
  public OptionalLong next() {
    RuntimeException lost = loss;
    if (lost != null) {
      throw lost;
    }
    long timestamp = clock();
    if (timestamp <= last || timestamp > ceiling) {
      return OptionalLong.empty();
    }
    last = timestamp;
    return OptionalLong.of(timestamp);
  }

  /**
   * Returns the boundary between writers: earlier writers' timestamps are at most this, and this
   * writer's are all higher.
   */
  long floor() {
    return floor;
  }

  /** Returns the highest timestamp that has been issued, or the floor if there is none. */
  long last() {
    return last;
  }

  /** Whether the lease is certain to be this writer's now, so that no other can have started. */
  boolean isHeld() {
    return loss == null && clock() <= ceiling;
  }

  /**
   * Releases the lease and lowers its ceiling to the last timestamp used, so that the next writer
   * can start at once. If HBase does not answer promptly, the lease is left to expire. Do not call
   * {@link #next} afterwards.
   */
  @Override
  public void close() {
    closing.countDown();
    // A cancelled task's thread is interrupted. Clear the flag while waiting for the release,
    // so that the next writer does not have to wait for the lease to expire.
    boolean interrupted = Thread.interrupted();
    try {
      renewer.join(RELEASE_MILLIS);
    } catch (InterruptedException e) {
      interrupted = true;
    }
    renewer.interrupt();
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  /**
   * Returns the wall time. If that is behind an earlier writer's timestamps, counts milliseconds up
   * from those instead.
   */
  private long clock() {
    long held = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - acquiredNanos);
    return Math.max(System.currentTimeMillis(), floor + 1 + held);
  }

  private void renewUntilClosed() {
    long interval = lease.term().toMillis() / RENEWALS_PER_TERM;
    try {
      do {
        renew();
      } while (!closing.await(interval, TimeUnit.MILLISECONDS));
      lease.update(held -> held.endedAt(last));
    } catch (InterruptedException | CancellationException e) {
      LOG.debug("The lease was not released, and will expire", e);
    } catch (RuntimeException e) {
      loss = e;
      if (closing.getCount() > 0) {
        onLoss.accept(e);
      }
    }
  }

  private void renew() {
    long wanted = clock() + lease.term().toMillis();
    boolean held;
    try {
      // Always raise the ceiling, because other writers take a change as proof that we are alive.
      held = lease.update(old -> old.renewedTo(Math.max(wanted, old.ceiling() + 1)));
    } catch (FootfallException e) {
      if (HBaseCalls.permanent(e)) {
        throw e;
      }
      LOG.warn("The lease is not renewed yet. {}", e.getMessage());
      return;
    }
    if (!held) {
      throw lease.lost();
    }
    ceiling = wanted;
  }
}
