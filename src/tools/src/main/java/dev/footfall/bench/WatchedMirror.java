package dev.footfall.bench;

import dev.footfall.FootfallException;
import dev.footfall.store.Store;
import dev.footfall.store.meta.ColumnOwnership;
import dev.footfall.store.meta.MirroredView;
import dev.footfall.store.mirror.Gate;
import dev.footfall.store.mirror.MirrorKeys;
import dev.footfall.store.mirror.MirrorRows;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Jedis;

/**
 * A job's complete mirror, as Redis itself shows it. A job that drops rows begins another
 * generation, so one that keeps its generation has sent every row. Not thread-safe.
 */
final class WatchedMirror {
  static final String VIEW = "user_profile";

  /** A single server has one shard. */
  private static final int SHARD = 0;

  private static final Duration COPY_TIMEOUT = Duration.ofMinutes(15);
  private static final Duration GATE_TIMEOUT = Duration.ofMinutes(1);

  private final Jedis redis;
  private final MirrorKeys keys;
  private final MirrorRows rows;
  private final int[] places;
  private final long epoch;
  private final long generation;

  /** Waits until the running job has copied the view in its present epoch. */
  WatchedMirror(Jedis redis, Store store) throws InterruptedException {
    this.redis = redis;
    MirroredView view =
        await(
            GATE_TIMEOUT,
            () ->
                store.catalog().mirrors().of(VIEW).filter(each -> each.shards() > 0).orElse(null));
    ColumnOwnership owner = store.catalog().ownership().claims().iterator().next();
    keys = new MirrorKeys(view, owner.pipeline());
    rows = new MirrorRows(owner);
    places = rows.placesIn(owner.view().features());
    epoch = view.epochOf(owner.pipeline());
    generation = await(COPY_TIMEOUT, this::completeGate).generation();
  }

  byte[] key(String user) {
    return keys.row(SHARD, List.of(user));
  }

  /** Returns the values in a Redis string, or null if there is none. */
  @Nullable Object @Nullable [] decode(byte @Nullable [] row) {
    if (row == null) {
      return null;
    }
    @Nullable Object[] values = new Object[places.length];
    rows.decode(row, places, values);
    return values;
  }

  @Nullable Object @Nullable [] values(String user) {
    return decode(redis.get(key(user)));
  }

  /** Whether readers would use the mirror now. */
  boolean isOpen() {
    return completeGate() != null;
  }

  /** Throws if the job has dropped any row since the copy. */
  void requireKeptUp() throws InterruptedException {
    if (await(GATE_TIMEOUT, this::completeGate).generation() != generation) {
      throw new FootfallException(
          "The mirror did not keep up with the job, which had to copy the view again. Run the benchmark on a quiet machine.");
    }
  }

  private @Nullable Gate completeGate() {
    Gate gate = Gate.decode(redis.get(keys.gate(SHARD)));
    return gate != null && gate.complete() && gate.epoch() == epoch ? gate : null;
  }

  private static <T> T await(Duration limit, Supplier<@Nullable T> look)
      throws InterruptedException {
    Instant deadline = Instant.now().plus(limit);
    for (; Instant.now().isBefore(deadline); Thread.sleep(100)) {
      T found = look.get();
      if (found != null) {
        return found;
      }
    }
    throw new FootfallException(
        "The job has not completed its mirror in %d s. Run the benchmark on a quiet machine."
            .formatted(limit.toSeconds()));
  }
}
