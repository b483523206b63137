package dev.footfall.mirror;

import dev.footfall.store.Store;
import dev.footfall.store.meta.ColumnOwnership;
import dev.footfall.store.meta.MirroredView;
import dev.footfall.store.mirror.RedisServers;
import java.time.Duration;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Watches one owner's shards, and copies its rows whenever a generation lacks them. It rests as
 * long as it works, to leave HBase and Redis to their readers.
 */
final class Copier implements Chore.Work {
  private static final Duration POLL = Duration.ofMillis(500);

  /** An owner's columns, and the mirror that should have them. */
  record Target(MirroredView view, ColumnOwnership owner, RowEncoder encoder) {}

  private final Store store;
  private final RedisServers servers;
  private final MirrorMetrics metrics;
  private final Supplier<@Nullable Target> targets;
  private @Nullable ViewCopy copy;

  /** The supplier returns null while there is nothing to mirror. */
  Copier(
      Store store,
      RedisServers servers,
      MirrorMetrics metrics,
      Supplier<@Nullable Target> targets) {
    this.store = store;
    this.servers = servers;
    this.metrics = metrics;
    this.targets = targets;
  }

  @Override
  public Duration run() {
    Target target = targets.get();
    if (target == null || !target.view().serves(target.owner().pipeline())) {
      copy = null;
      return POLL;
    }
    if (copy == null || copy.isDone()) {
      String owner = target.owner().pipeline();
      new Leftovers(servers).expect(target.view(), owner);
      copy =
          new ViewCopy(
              Shard.allOf(servers, target.view(), owner, target.encoder().definitions()),
              new StoredRows(store, target.owner(), target.encoder())::firstOf,
              metrics);
      return copy.isDone() ? POLL : Duration.ZERO;
    }
    long began = System.nanoTime();
    copy.step();
    return Duration.ofNanos(Math.min(POLL.toNanos(), System.nanoTime() - began));
  }
}
