package dev.footfall.mirror.admin;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.stream.Collectors.groupingBy;

import dev.footfall.mirror.ShardScript;
import dev.footfall.store.Store;
import dev.footfall.store.hbase.Pause;
import dev.footfall.store.meta.Erasures;
import dev.footfall.store.meta.MirroredView;
import dev.footfall.store.mirror.Gate;
import dev.footfall.store.mirror.MirrorKeys;
import dev.footfall.store.mirror.MirrorRows;
import dev.footfall.store.profile.ProfileLookup.Found;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Jedis;

/**
 * Goes once through a view's keys in Redis, and removes all that may hold erased data.
 *
 * <p>Behind an open gate, the job has mirrored everything that it changed. What remains to remove
 * are the erased users' rows that HBase has lost, and the rows of old generations. A shard without
 * an open gate may have missed any change, so it is removed whole. Its writer then finds no state,
 * and drops the rows that it still holds.
 */
final class MirrorSweep {
  /**
   * The keys are the gate, the state and then any others of the shard. The argument is the
   * generation to keep, as its bytes stand in the gate and in each row.
   */
  private static final byte[] REMOVE_OUTDATED =
      """
      local current = ARGV[1] ~= '' and redis.call('GETRANGE', KEYS[1], 8, 15) == ARGV[1]
      if not current then redis.call('DEL', KEYS[1], KEYS[2]) end
      for i = 3, #KEYS do
        if not current or redis.call('GETRANGE', KEYS[i], 0, 7) ~= ARGV[1] then
          redis.call('DEL', KEYS[i])
        end
      end
      return 1
      """
          .getBytes(US_ASCII);

  private static final byte[] REMOVE_IF_UNCHANGED =
      "return redis.call('GET', KEYS[1]) == ARGV[1] and redis.call('DEL', KEYS[1]) or 0"
          .getBytes(US_ASCII);

  private static final Duration GRACE = Duration.ofSeconds(2);

  private record Shard(MirroredPart part, int number) {
    @Nullable Gate openGate() {
      return part.openGate(number);
    }
  }

  private final RedisCalls redis;
  private final MirroredView mirror;
  private final Erasures erasures;
  private final List<Integer> userColumns = new ArrayList<>();
  private final Map<ByteBuffer, Shard> shardsByGate = new HashMap<>();
  private boolean found;

  MirrorSweep(Store store, RedisCalls redis, MirroredView mirror) {
    this.redis = redis;
    this.mirror = mirror;
    erasures = store.erasures().read();
    store.catalog().ownership().on(mirror.view()).forEach(it -> userColumns.add(it.userColumn()));
    for (MirroredPart part : MirroredPart.of(store, redis, mirror)) {
      for (int shard = 0; shard < mirror.shards(); shard++) {
        shardsByGate.put(ByteBuffer.wrap(part.keys().gate(shard)), new Shard(part, shard));
      }
    }
  }

  /**
   * Finds the shards that the job is writing, and returns whether there are any. It then waits
   * until no row that was read from HBase before this call can still arrive in them.
   */
  boolean findOpenShards() {
    if (shardsByGate.values().stream().anyMatch(shard -> shard.openGate() == null)) {
      // A busy job may open the gate again in a moment, which saves it a copy.
      Pause.millis(GRACE.toMillis());
    }
    boolean copying = false;
    for (Iterator<Shard> shards = shardsByGate.values().iterator(); shards.hasNext(); ) {
      Gate gate = shards.next().openGate();
      if (gate == null) {
        shards.remove();
      } else {
        copying |= !gate.complete();
      }
    }
    if (copying) {
      Pause.millis(ShardScript.COPY_WINDOW.toMillis());
    }
    return !shardsByGate.isEmpty();
  }

  /** Returns whether this Redis had any key of the view. */
  boolean run() {
    byte[] owners = MirrorKeys.owners(mirror).getBytes(US_ASCII);
    redis.scan(
        MirrorKeys.everyKeyOf(mirror),
        page -> {
          found = true;
          page.stream()
              .filter(key -> mirror.pipelines().isEmpty() || !Arrays.equals(key, owners))
              .collect(groupingBy(key -> ByteBuffer.wrap(MirrorKeys.gateBeside(key))))
              .forEach((gate, keys) -> sweep(shardsByGate.get(gate), keys));
          return true;
        });
    return found;
  }

  private void sweep(@Nullable Shard shard, List<byte[]> keys) {
    byte[] gateKey = MirrorKeys.gateBeside(keys.get(0));
    Gate gate = shard == null ? null : shard.openGate();
    byte[] stateKey = MirrorKeys.stateBeside(gateKey);
    if (shard == null || gate == null) {
      removeOutdated(gateKey, stateKey, keys, new byte[0]);
      return;
    }
    int width = shard.part.owner().view().keys().size();
    List<byte[]> rows = new ArrayList<>();
    List<List<String>> erased = new ArrayList<>();
    for (byte[] key : keys) {
      if (!Arrays.equals(key, gateKey) && !Arrays.equals(key, stateKey)) {
        List<String> columns = shard.part.keys().parse(key, width).orElse(null);
        boolean suspect = columns == null || isOfErasedUser(columns);
        if (suspect || !gate.complete()) {
          rows.add(key);
        }
        if (suspect && columns != null) {
          erased.add(columns);
        }
      }
    }
    if (!rows.isEmpty()) {
      byte[] generation = ByteBuffer.allocate(Long.BYTES).putLong(gate.generation()).array();
      removeOutdated(gateKey, stateKey, rows, generation);
    }
    if (!erased.isEmpty()) {
      removeThoseThatHbaseLacks(shard, erased);
    }
  }

  private boolean isOfErasedUser(List<String> key) {
    return userColumns.stream()
        .anyMatch(column -> erasures.instant(mirror.view(), key, column) != Long.MIN_VALUE);
  }

  private void removeOutdated(byte[] gate, byte[] state, List<byte[]> others, byte[] generation) {
    List<byte[]> keys = new ArrayList<>(List.of(gate, state));
    keys.addAll(others);
    redis.at(gate, at -> new Jedis(at).eval(REMOVE_OUTDATED, keys, List.of(generation)));
  }

  /**
   * A user who has come back has a row again. HBase got each row before Redis did, so a row that is
   * in Redis both before and after HBase was seen to lack it has been deleted. No clock is needed.
   */
  private void removeThoseThatHbaseLacks(Shard shard, List<List<String>> keys) {
    Map<List<String>, MirroredPart.Served> served = shard.part.served(keys);
    for (Found stored : shard.part.inHbase(keys)) {
      List<String> key = stored.profile().key();
      byte[] row = Objects.requireNonNull(served.get(key)).row();
      if (!stored.hasRow() && row != null && !MirrorRows.isTombstone(row)) {
        byte[] name = shard.part.keys().row(shard.number, key);
        redis.at(name, at -> new Jedis(at).eval(REMOVE_IF_UNCHANGED, List.of(name), List.of(row)));
      }
    }
  }
}
