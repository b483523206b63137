package dev.footfall.mirror;

import dev.footfall.schema.Profile;
import dev.footfall.store.hbase.Deadline;
import dev.footfall.store.meta.MirroredView;
import dev.footfall.store.mirror.MirrorKeys;
import dev.footfall.store.mirror.RedisNode;
import dev.footfall.store.mirror.RedisServers;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Sends one subtask's rows to their shards, in rounds. A server that fails is left alone for a
 * while, so that it does not hold up the others. This class is not thread-safe.
 */
final class LiveWriter {
  private static final long MAX_BYTES = 32 << 20;
  private static final Duration SHORTEST_REST = Duration.ofMillis(200);

  private final RedisServers servers;
  private final Subtask subtask;
  private final RowEncoder encoder;
  private final SentBatches batches;
  private final MirrorMetrics metrics;
  private final Trouble trouble;

  /** The key null stands for servers that cannot be told apart, because none has answered. */
  private final Map<@Nullable RedisNode, Deadline> resting = new HashMap<>();

  private @Nullable MirroredView view;
  private List<ShardWriter> shards = List.of();

  /** Whether no row has been dropped, and no shard has been given any. */
  private boolean unbroken = true;

  private boolean settled = true;

  LiveWriter(
      RedisServers servers,
      Subtask subtask,
      RowEncoder encoder,
      SentBatches batches,
      MirrorMetrics metrics) {
    this.servers = servers;
    this.subtask = subtask;
    this.encoder = encoder;
    this.batches = batches;
    this.metrics = metrics;
    trouble = new Trouble("write the mirror of " + subtask.view(), metrics);
  }

  /**
   * Takes the acknowledged rows, and makes one call to each shard that is due. Returns the number
   * of calls that succeeded.
   */
  int round(MirroredView latest) {
    follow(latest);
    SentBatches.Taken taken = batches.take();
    buffer(taken);
    int calls = 0;
    if (subtask.holdsLease().getAsBoolean()) {
      resting.values().removeIf(Deadline::hasPassed);
      for (ShardWriter shard : shards) {
        calls += shard.isDue(System.nanoTime()) && step(shard, taken.upToNanos()) ? 1 : 0;
      }
    }
    report(taken.upToNanos());
    return calls;
  }

  boolean isDrained() {
    return shards.stream().allMatch(shard -> shard.hasSession() && shard.isDrained());
  }

  /** Sends what it can of the remaining rows, and closes the gates. */
  void stop(MirroredView latest, long lastTimestamp, Deadline deadline) {
    resting.clear();
    boolean progressed;
    do {
      progressed = round(latest) > 0;
    } while (progressed && !isDrained() && !deadline.hasPassed());
    for (ShardWriter shard : shards) {
      try {
        shard.leave(settled ? lastTimestamp : -1);
      } catch (RuntimeException e) {
        trouble.report(e);
      }
    }
    metrics.gates(false, false);
  }

  private void follow(MirroredView latest) {
    String owner = subtask.pipeline();
    MirroredView known = view;
    if (known != null
        && known.id().equals(latest.id())
        && known.shards() == latest.shards()
        && known.epoch() == latest.epoch()
        && known.serves(owner) == latest.serves(owner)) {
      return;
    }
    view = latest;
    unbroken &= shards.isEmpty();
    shards =
        !latest.serves(owner)
            ? List.of()
            : Shard.allOf(servers, latest, owner, encoder.definitions()).stream()
                .map(
                    shard ->
                        new ShardWriter(
                            shard, subtask.groups(), subtask.floor(), unbroken, metrics))
                .toList();
  }

  private void buffer(SentBatches.Taken taken) {
    settled = taken.settled();
    if (shards.isEmpty()) {
      unbroken &= !taken.afterLoss() && taken.batches().isEmpty();
      return;
    }
    if (taken.afterLoss()) {
      shards.forEach(ShardWriter::lose);
    }
    MirrorKeys keys = shards.get(0).shard().keys();
    try {
      for (SentBatches.Batch batch : taken.batches()) {
        for (Profile profile : batch.profiles()) {
          EncodedRow row =
              encoder.written(profile, batch.timestamp, subtask.floor(), batch.cellLimit());
          ShardWriter shard = shards.get(keys.shardOf(profile.key()));
          shard.add(row, batch.sentNanos);
          if (shard.bytes() > MAX_BYTES / shards.size()) {
            shard.lose();
          }
        }
      }
    } catch (RuntimeException e) {
      shards.forEach(ShardWriter::lose);
      trouble.report(e);
    }
  }

  private boolean step(ShardWriter shard, long upToNanos) {
    if (resting.containsKey(null)) {
      return false;
    }
    long began = System.nanoTime();
    RedisNode node = null;
    try {
      node = shard.shard().node();
      if (resting.containsKey(node)) {
        return false;
      } else if (shard.step(upToNanos)) {
        return true;
      }
    } catch (RuntimeException e) {
      trouble.report(e);
    }
    resting.put(node, Deadline.in(SHORTEST_REST.plusNanos(System.nanoTime() - began)));
    return false;
  }

  private void report(long upToNanos) {
    boolean any = !shards.isEmpty();
    if (any && shards.stream().allMatch(ShardWriter::hasSession)) {
      long oldest =
          shards.stream().mapToLong(shard -> shard.oldest(upToNanos) - upToNanos).min().orElse(0);
      metrics.reached(upToNanos + oldest, settled && isDrained());
    } else {
      metrics.disconnected();
    }
    metrics.gates(
        any && shards.stream().allMatch(ShardWriter::isOpen),
        any && shards.stream().allMatch(ShardWriter::isComplete));
  }
}
