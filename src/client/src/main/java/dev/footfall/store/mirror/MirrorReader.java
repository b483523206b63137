package dev.footfall.store.mirror;

import dev.footfall.config.Settings;
import dev.footfall.store.hbase.Deadline;
import dev.footfall.store.meta.MirroredView;
import dev.footfall.store.profile.ProfileLookup;
import dev.footfall.store.profile.ProfileRows;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import org.apache.commons.lang3.concurrent.BasicThreadFactory;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * A serving process's access to the mirror: its connections, threads and counts. If the settings
 * name no mirror it loads nothing of Jedis, and its lookups read only HBase. It is safe for use by
 * many threads.
 */
public final class MirrorReader implements AutoCloseable {
  private static final int THREADS = 16;

  private final MirrorCounts counts = new MirrorCounts(LoggerFactory.getLogger(MirrorReader.class));
  private final @Nullable ShardReader redis;

  /** They wait for Redis in the place of callers that must not block. */
  private final ExecutorService threads =
      Executors.newFixedThreadPool(
          THREADS,
          BasicThreadFactory.builder().namingPattern("footfall-mirror-%d").daemon(true).build());

  /** Does not wait for Redis, which need not be up. */
  public MirrorReader(Settings settings) {
    Duration timeout = settings.get(MirrorSettings.TIMEOUT);
    redis =
        MirrorSettings.isEnabled(settings)
            ? new ShardReader(RedisServers.open(settings), timeout, counts)
            : null;
  }

  public MirrorCounts counts() {
    return counts;
  }

  /**
   * Returns the reader of some features under one snapshot of their view. Keep it for as long.
   *
   * @param expiry when the snapshot gets too old to vouch for the mirror's epoch
   * @param hbase gives the reader of the same features in HBase, for a call with this timeout
   */
  public ServingLookup lookup(
      Optional<MirroredView> mirror,
      Deadline expiry,
      ProfileRows rows,
      Function<Duration, ProfileLookup> hbase) {
    if (redis == null) {
      return new ServingLookup(null, null, expiry, hbase, threads);
    }
    MirroredView view = mirror.orElse(null);
    if (view != null
        && !rows.owners().isEmpty()
        && rows.owners().stream().allMatch(owner -> view.serves(owner.pipeline()))) {
      MirrorLookup lookup = new MirrorLookup(redis, counts, view, rows);
      return new ServingLookup(lookup, counts, expiry, hbase, threads);
    }
    counts.explain(
        MirrorCounts.Outcome.NOT_MIRRORED,
        "Some features of %s are being imported, or their job does not have the view in footfall.mirror.views."
            .formatted(rows.view().name()));
    return new ServingLookup(null, counts, expiry, hbase, threads);
  }

  @Override
  public void close() {
    threads.shutdownNow();
    if (redis != null) {
      redis.close();
    }
  }
}
