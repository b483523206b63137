package dev.footfall.mirror.admin;

import static java.util.stream.Collectors.groupingBy;

import dev.footfall.store.Store;
import dev.footfall.store.hbase.HBaseCalls;
import dev.footfall.store.meta.ColumnOwnership;
import dev.footfall.store.meta.MirroredView;
import dev.footfall.store.mirror.Gate;
import dev.footfall.store.mirror.MirrorKeys;
import dev.footfall.store.mirror.MirrorRows;
import dev.footfall.store.profile.ProfileLookup;
import dev.footfall.store.profile.ProfileRows;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.Jedis;

/** One owner's columns of a mirrored view, as Redis and HBase hold them. */
public final class MirroredPart {
  private final HBaseCalls calls;
  private final RedisCalls redis;
  private final MirroredView mirror;
  private final ColumnOwnership owner;
  private final MirrorKeys keys;
  private final MirrorRows rows;
  private final ProfileLookup stored;

  /** What a reader would make of a key, and the string that Redis has for it. */
  @SuppressWarnings("ArrayRecordComponent")
  public record Served(MirrorRows.Verdict verdict, byte @Nullable [] row) {}

  private MirroredPart(Store store, RedisCalls redis, MirroredView mirror, ColumnOwnership owner) {
    calls = store.calls();
    this.redis = redis;
    this.mirror = mirror;
    this.owner = owner;
    keys = new MirrorKeys(mirror, owner.pipeline());
    rows = new MirrorRows(owner);
    stored =
        new ProfileLookup(
            store.connection().getTable(store.names().view(mirror.view())),
            calls,
            new ProfileRows(owner.view(), List.of(owner), Map.of(), false));
  }

  /** Returns the parts that readers look for in Redis. */
  public static List<MirroredPart> of(Store store, RedisCalls redis, MirroredView mirror) {
    return store.catalog().ownership().on(mirror.view()).stream()
        .filter(owner -> owner.hasFeatures() && mirror.serves(owner.pipeline()))
        .map(owner -> new MirroredPart(store, redis, mirror, owner))
        .toList();
  }

  public ColumnOwnership owner() {
    return owner;
  }

  public MirrorRows rows() {
    return rows;
  }

  /** Reads this owner's columns from HBase. */
  public ProfileLookup stored() {
    return stored;
  }

  /** Reads keys from HBase. The result has an entry for each, whether or not it has a row. */
  public List<ProfileLookup.Found> inHbase(List<List<String>> wanted) {
    return wanted.isEmpty()
        ? List.of()
        : calls.await(stored.findAsync(wanted), "read " + mirror.view()).get();
  }

  /** Reads rows from Redis, each together with its gate, as a reader does. */
  public Map<List<String>, Served> served(List<List<String>> wanted) {
    Map<List<String>, Served> served = new LinkedHashMap<>();
    wanted.stream()
        .collect(groupingBy(keys::shardOf))
        .forEach((shard, some) -> served.putAll(served(shard, some)));
    return served;
  }

  /** Hands the keys that Redis has to {@code pages}, until it returns false. */
  public void scan(Predicate<List<List<String>>> pages) {
    redis.scan(
        keys.everyRow(),
        page -> {
          List<List<String>> found = new ArrayList<>();
          for (byte[] key : page) {
            keys.parse(key, owner.view().keys().size()).ifPresent(found::add);
          }
          return pages.test(found);
        });
  }

  MirrorKeys keys() {
    return keys;
  }

  /** Returns the shard's gate, or null if readers would not trust the shard now. */
  @Nullable Gate openGate(int shard) {
    byte[] key = keys.gate(shard);
    return redis
        .at(key, at -> Optional.ofNullable(admitted(new Jedis(at).get(key), at.runId())))
        .orElse(null);
  }

  private Map<List<String>, Served> served(int shard, List<List<String>> wanted) {
    List<byte[]> names = new ArrayList<>(List.of(keys.gate(shard)));
    wanted.forEach(key -> names.add(keys.row(shard, key)));
    return redis.at(
        keys.gate(shard),
        connection -> {
          List<byte[]> values = new Jedis(connection).mget(names.toArray(byte[][]::new));
          Gate gate = admitted(values.get(0), connection.runId());
          Map<List<String>, Served> served = new LinkedHashMap<>();
          for (int i = 0; i < wanted.size(); i++) {
            byte[] row = values.get(i + 1);
            served.put(
                wanted.get(i),
                new Served(gate == null ? MirrorRows.Verdict.UNKNOWN : rows.judge(row, gate), row));
          }
          return served;
        });
  }

  private @Nullable Gate admitted(byte @Nullable [] value, String runId) {
    Gate gate = Gate.decode(value);
    return gate != null && gate.admits(runId, mirror.epochOf(owner.pipeline())) ? gate : null;
  }
}
