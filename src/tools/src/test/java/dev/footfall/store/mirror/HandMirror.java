package dev.footfall.store.mirror;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.footfall.config.Settings;
import dev.footfall.store.hbase.Deadline;
import dev.footfall.store.meta.ColumnOwnership;
import dev.footfall.store.meta.MirroredView;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Protocol.Command;

/** Writes one owner's part of a mirror with no job, so that a test decides all that it holds. */
final class HandMirror {
  static final long GENERATION = 7;

  private final RedisServers servers;
  private final MirrorKeys keys;
  private final MirrorRows rows;
  private final long epoch;

  HandMirror(RedisServers servers, MirroredView view, ColumnOwnership owner) {
    this.servers = servers;
    keys = new MirrorKeys(view, owner.pipeline());
    rows = new MirrorRows(owner);
    epoch = view.epochOf(owner.pipeline());
  }

  static Settings at(String url) {
    return new Settings(Map.of("footfall.mirror.url", url, "footfall.mirror.timeout", "20s"));
  }

  static Deadline patiently() {
    return Deadline.in(Duration.ofSeconds(40));
  }

  /** Opens every shard's gate, for good. */
  void open(boolean complete) {
    for (int shard = 0; shard < keys.shards(); shard++) {
      try (RedisConnection connection = borrow(keys.gate(shard))) {
        byte[] runId = connection.runId().getBytes(US_ASCII);
        ByteBuffer gate = ByteBuffer.allocate(17 + runId.length);
        gate.putLong(epoch).putLong(GENERATION).put((byte) (complete ? 1 : 0)).put(runId);
        connection.sendCommand(Command.SET, keys.gate(shard), gate.array());
        connection.getOne();
      }
    }
  }

  byte[] encode(long asOf, @Nullable Object[] values) {
    return rows.encode(GENERATION, 1, asOf, values);
  }

  void set(List<String> key, byte[] value) {
    try (RedisConnection connection = borrow(name(key))) {
      connection.sendCommand(Command.SET, name(key), value);
      connection.getOne();
    }
  }

  byte[] name(List<String> key) {
    return keys.row(keys.shardOf(key), key);
  }

  private RedisConnection borrow(byte[] key) {
    return servers.borrow(RedisServers.slot(key), patiently());
  }
}
