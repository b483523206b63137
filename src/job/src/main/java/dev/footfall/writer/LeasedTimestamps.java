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
 * Strictly increasing stamps above those of every earlier writer and never above the stored
 * ceiling, which a thread keeps a term ahead. There is at most one stamp a millisecond, so stamps
 * cannot run away from the wall clock. While HBase is down the ceiling stands still and the writer
 * waits; unless another writer has taken over meanwhile, it then goes on.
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
  private final Thread keeper = new Thread(this::keep, "footfall-lease");
  private volatile long last;
  private volatile long ceiling;
  private volatile @Nullable RuntimeException loss;

  private LeasedTimestamps(LeaseCell lease, long floor, Consumer<RuntimeException> onLoss) {
    this.lease = lease;
    this.floor = floor;
    this.onLoss = onLoss;
    this.last = floor;
  }

  /** Waits for earlier writers of the same rows to go, and fails if one stays. */
  static LeasedTimestamps acquire(LeaseCell lease, long above, Consumer<RuntimeException> onLoss) {
    LeasedTimestamps stamps = new LeasedTimestamps(lease, Math.max(above, lease.acquire()), onLoss);
    stamps.keeper.setDaemon(true);
    stamps.keeper.start();
    return stamps;
  }

  @Override
  public OptionalLong next() {
    RuntimeException lost = loss;
    if (lost != null) {
      throw lost;
    }
    long stamp = clock();
    if (stamp <= last || stamp > ceiling) {
      return OptionalLong.empty();
    }
    last = stamp;
    return OptionalLong.of(stamp);
  }

  /** No earlier writer has used a higher stamp, and all of these are higher. */
  long floor() {
    return floor;
  }

  /** Hands the unused stamps back, if HBase answers promptly. No stamp may be taken afterwards. */
  @Override
  public void close() {
    closing.countDown();
    // A cancelled task arrives here interrupted, and its successor should still not have to wait.
    boolean interrupted = Thread.interrupted();
    try {
      keeper.join(RELEASE_MILLIS);
    } catch (InterruptedException e) {
      interrupted = true;
    }
    keeper.interrupt();
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  /** The wall clock, unless that is behind an earlier writer's stamps. */
  private long clock() {
    long held = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - acquiredNanos);
    return Math.max(System.currentTimeMillis(), floor + 1 + held);
  }

  private void keep() {
    long interval = lease.term().toMillis() / RENEWALS_PER_TERM;
    try {
      do {
        renew();
      } while (!closing.await(interval, TimeUnit.MILLISECONDS));
      lease.update(held -> held.endedAt(last));
    } catch (InterruptedException | CancellationException e) {
      LOG.debug("The lease was not released, and will lapse", e);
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
      // The ceiling always moves, as that is how others tell that the holder is alive.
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
