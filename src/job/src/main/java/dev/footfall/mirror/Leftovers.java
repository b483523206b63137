package dev.footfall.mirror;

import dev.footfall.store.hbase.Deadline;
import dev.footfall.store.meta.ColumnOwnership;
import dev.footfall.store.meta.MirroredView;
import dev.footfall.store.meta.OwnershipRegistry;
import dev.footfall.store.meta.StoredCatalog;
import dev.footfall.store.mirror.MirrorKeys;
import dev.footfall.store.mirror.RedisConnection;
import dev.footfall.store.mirror.RedisServers;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.util.JedisClusterCRC16;

/**
 * Removes from Redis the rows of owners that are no longer mirrored. Redis itself has the set of
 * the owners that have rows there, so a dump that brings rows back also brings back their owner.
 */
record Leftovers(RedisServers servers) {
  /** Notes that the owner has keys. */
  void expect(MirroredView view, String owner) {
    var unused = call(view, redis -> redis.sadd(MirrorKeys.owners(view), owner));
  }

  /**
   * Looks at every view that is or was mirrored in this Redis, whichever pipeline it belongs to.
   */
  void remove(StoredCatalog catalog) {
    // In this order, a pipeline's columns are read after it has entered a view.
    List<MirroredView> views = catalog.mirrors().all();
    OwnershipRegistry ownership = catalog.ownership();
    for (MirroredView view : views) {

      for (String pipeline : view.pipelines()) {
        if (!hasFeatures(ownership, pipeline, view)) {
          new Membership(catalog.mirrors(), pipeline, view.view()).leave();
        }
      }
      if (view.shards() > 0 && view.address().equals(servers.address().toString())) {
        remove(view, hasFeatures(ownership, ColumnOwnership.IMPORT, view));
      }
    }
  }

  void remove(MirroredView view, boolean hasImports) {
    Set<String> owners = call(view, redis -> redis.smembers(MirrorKeys.owners(view)));
    for (String owner : owners) {
      boolean mirrored =
          owner.equals(ColumnOwnership.IMPORT)
              ? hasImports && !view.pipelines().isEmpty()
              : view.pipelines().contains(owner);
      if (!mirrored) {
        for (Shard shard : Shard.allOf(servers, view, owner, 0)) {
          shard.call("retire");
          shard.sweep();
        }
        var unused = call(view, redis -> redis.srem(MirrorKeys.owners(view), owner));
      }
    }
  }

  private static boolean hasFeatures(OwnershipRegistry ownership, String owner, MirroredView view) {
    return ownership.of(owner, view.view()).filter(ColumnOwnership::hasFeatures).isPresent();
  }

  private <T> T call(MirroredView view, Function<Jedis, T> command) {
    int slot = JedisClusterCRC16.getSlot(MirrorKeys.owners(view));
    try (RedisConnection connection = servers.borrow(slot, Deadline.in(Shard.TIMEOUT))) {
      return command.apply(new Jedis(connection));
    }
  }
}
