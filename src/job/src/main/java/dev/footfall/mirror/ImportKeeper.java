package dev.footfall.mirror;

import dev.footfall.store.meta.ColumnOwnership;
import dev.footfall.store.meta.MirroredView;
import dev.footfall.store.meta.StoredCatalog;
import dev.footfall.store.mirror.RedisServers;
import java.time.Duration;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the gates of a view's imported columns. These change only together with their epoch, so
 * they need no sessions, and the jobs of several pipelines may all keep them.
 */
final class ImportKeeper implements Chore.Work {
  private static final Duration RENEWAL = Duration.ofMillis(500);

  private final StoredCatalog catalog;
  private final RedisServers servers;
  private final Supplier<MirroredView> views;

  private final Duration ttl;
  private volatile Copier.@Nullable Target target;

  ImportKeeper(
      StoredCatalog catalog, RedisServers servers, Supplier<MirroredView> views, Duration ttl) {

    this.catalog = catalog;
    this.servers = servers;
    this.views = views;

    this.ttl = ttl;
  }

  /** Returns the columns whose gates are being kept, if any. */
  Copier.@Nullable Target target() {
    return target;
  }

  @Override
  public Duration run() {
    MirroredView view = views.get();
    ColumnOwnership owner =
        catalog.ownership().of(ColumnOwnership.IMPORT, view.view()).orElse(null);
    if (owner == null || !view.serves(ColumnOwnership.IMPORT)) {
      target = null;
      return RENEWAL.multipliedBy(2);
    }
    RowEncoder encoder = new RowEncoder(owner, ttl);
    target = new Copier.Target(view, owner, encoder);
    RuntimeException failure = null;
    for (Shard shard : Shard.allOf(servers, view, owner.pipeline(), encoder.definitions())) {
      try {
        shard.call("keep", Shard.newId(), StoredRows.importGenerationMillis(encoder));
      } catch (RuntimeException e) {
        failure = e;
      }
    }
    if (failure != null) {
      throw failure;
    }
    return RENEWAL;
  }
}
