package dev.footfall.store.mirror;

import dev.footfall.store.hbase.Deadline;
import dev.footfall.store.meta.ColumnOwnership;
import dev.footfall.store.meta.MirroredView;
import dev.footfall.store.mirror.MirrorCounts.Outcome;
import dev.footfall.store.mirror.MirrorRows.Verdict;
import dev.footfall.store.mirror.ShardReader.Fetch;
import dev.footfall.store.profile.ProfileLookup;
import dev.footfall.store.profile.ProfileLookup.Found;
import dev.footfall.store.profile.ProfileRows;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads some features of a view from Redis, and decides which rows can be trusted. It is safe for
 * use by many threads, and all of it is on the read path.
 *
 * <p>Each shard is one MGET, which has for each owner its gate and then its row of each key.
 */
final class MirrorLookup {
  @SuppressWarnings("ArrayRecordComponent")
  private record Owner(MirrorKeys keys, MirrorRows codec, int[] places, long epoch) {}

  private final ShardReader redis;
  private final MirrorCounts counts;
  private final ProfileRows rows;
  private final Owner[] owners;
  private final int[] slots;
  private final String notCurrent;
  private final String notCopied;
  private final String damaged;

  /** The view must {@link MirroredView#serves serve} each owner of the rows' features. */
  MirrorLookup(ShardReader redis, MirrorCounts counts, MirroredView view, ProfileRows rows) {
    this.redis = redis;
    this.counts = counts;
    this.rows = rows;
    owners = rows.owners().stream().map(owner -> owner(view, owner, rows)).toArray(Owner[]::new);
    slots =
        IntStream.range(0, view.shards())
            .map(shard -> RedisServers.slot(owners[0].keys().gate(shard)))
            .toArray();
    notCurrent =
        "No job is keeping %s current in this Redis. Check that its jobs run, and that they write to the same Redis: they use %s."
            .formatted(view.view(), view.address());
    notCopied = "Some rows of %s have not been copied to Redis.".formatted(view.view());
    damaged =
        "Redis holds a row of %s that Footfall did not write. Check it with `footfall verify`."
            .formatted(view.view());
  }

  /** Returns an entry for each complete key, which is null if only HBase can tell. */
  @Nullable Found[] find(List<List<String>> keys, Deadline deadline) {
    int[][] byShard = byShard(keys);
    List<Fetch> fetches = new ArrayList<>(Math.min(slots.length, keys.size()));
    for (int shard = 0; shard < slots.length; shard++) {
      if (byShard[shard].length > 0) {
        fetches.add(fetch(shard, byShard[shard], keys));
      }
    }
    redis.run(fetches, deadline);
    @Nullable Found[] found = new Found[keys.size()];
    int next = 0;
    for (int[] indexes : byShard) {
      if (indexes.length > 0) {
        decode(fetches.get(next++), indexes, keys, found);
      }
    }
    return found;
  }

  private static Owner owner(MirroredView view, ColumnOwnership owner, ProfileRows rows) {
    MirrorRows codec = new MirrorRows(owner);
    return new Owner(
        new MirrorKeys(view, owner.pipeline()),
        codec,
        codec.placesIn(rows.view().features()),
        view.epochOf(owner.pipeline()));
  }

  /** Returns the indexes of each shard's keys. */
  private int[][] byShard(List<List<String>> keys) {
    int[] shards = new int[keys.size()];
    int[] sizes = new int[slots.length];
    for (int i = 0; i < shards.length; i++) {
      shards[i] = owners[0].keys().shardOf(keys.get(i));
      sizes[shards[i]]++;
    }
    int[][] byShard = new int[slots.length][];
    Arrays.setAll(byShard, shard -> new int[sizes[shard]]);
    for (int i = shards.length - 1; i >= 0; i--) {
      int shard = shards[i];
      byShard[shard][--sizes[shard]] = i;
    }
    return byShard;
  }

  private Fetch fetch(int shard, int[] indexes, List<List<String>> keys) {
    byte[][] names = new byte[owners.length * (1 + indexes.length)][];
    int next = 0;
    for (Owner owner : owners) {
      names[next++] = owner.keys().gate(shard);
      for (int index : indexes) {
        names[next++] = owner.keys().row(shard, keys.get(index));
      }
    }
    return new Fetch(slots[shard], names);
  }

  private void decode(
      Fetch fetch, int[] indexes, List<List<String>> keys, @Nullable Found[] found) {
    List<byte[]> reply = fetch.values;
    if (reply == null) {
      counts.add(Outcome.UNAVAILABLE, indexes.length);
      return;
    }
    int stride = 1 + indexes.length;
    Gate[] gates = new Gate[owners.length];
    for (int owner = 0; owner < owners.length; owner++) {
      Gate gate = Gate.decode(reply.get(owner * stride));
      if (gate == null || !gate.admits(fetch.runId, owners[owner].epoch())) {
        if (gate != null && !gate.runId().equals(fetch.runId)) {
          redis.reconnect(fetch.slot);
        }
        fallBack(Outcome.NOT_CURRENT, indexes.length, notCurrent);
        return;
      }
      gates[owner] = gate;
    }
    int unknown = 0;
    int unreadable = 0;
    long[] asOfTimes = new long[owners.length];
    for (int i = 0; i < indexes.length; i++) {
      try {
        @Nullable Object[] values = values(reply, 1 + i, gates, asOfTimes);
        if (values == null) {
          unknown++;
        } else {
          found[indexes[i]] = rows.assemble(keys.get(indexes[i]), values, asOfTimes);
        }
      } catch (RuntimeException notOurs) {
        unreadable++;
      }
    }
    counts.add(Outcome.SERVED, indexes.length - unknown - unreadable);
    fallBack(Outcome.NOT_COPIED, unknown, notCopied);
    fallBack(Outcome.DAMAGED, unreadable, damaged);
  }

  /** Decodes each owner's part of one row, or returns null if Redis cannot vouch for one. */
  private @Nullable Object @Nullable [] values(
      List<byte[]> reply, int position, Gate[] gates, long[] asOfTimes) {
    @Nullable Object[] values = new Object[rows.view().features().size()];
    int stride = reply.size() / owners.length;
    for (int i = 0; i < owners.length; i++) {
      byte[] row = reply.get(i * stride + position);
      Verdict verdict = owners[i].codec().judge(row, gates[i]);
      if (verdict == Verdict.UNKNOWN) {
        return null;
      }
      asOfTimes[i] =
          row != null && verdict == Verdict.PRESENT
              ? owners[i].codec().decode(row, owners[i].places(), values)
              : ProfileLookup.NO_AS_OF;
    }
    return values;
  }

  private void fallBack(Outcome reason, int count, String cause) {
    if (count > 0) {
      counts.add(reason, count);
      counts.explain(reason, cause);
    }
  }
}
