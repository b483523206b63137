package dev.footfall.pipeline.user;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import java.util.Set;
import java.util.function.LongPredicate;
import org.apache.commons.codec.digest.MurmurHash3;
import org.apache.flink.api.common.state.KeyedStateStore;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.StateTtlConfig;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.api.common.typeutils.base.array.LongPrimitiveArraySerializer;
import org.apache.flink.streaming.api.operators.KeyContext;

/**
 * Remembers what each user has recently sent, as <em>entries</em> in keyed state. An entry is a
 * 64-bit hash and a time. This is the per-event path, and its layout is part of the savepoint
 * format.
 *
 * <p>Entries are grouped by the <em>period</em> of event time that they concern. A user's entries
 * of one period form a trie, whose nodes are arrays of hash, time, hash, time and so on. An entry
 * goes into the first node on its hash's path that has room, and never moves. Most users have only
 * the root, so a session costs one read and one write. The busiest user costs four reads at most.
 *
 * <p>A node expires as a whole, when it has not been stored for the retention. A search ends at the
 * first node with room, so adding an entry also stores the full nodes above it again.
 */
final class UserMemory {
  private static final long CACHE_BYTES = 2 << 20;

  /** A longer period saves reads near its edges, but keeps a busy user's entries for longer. */
  private static final int RETENTIONS_PER_PERIOD = 4;

  private static final int NODE_LENGTH = 2 * 128;

  /** How many of a hash's bits choose the node, at each level but the last, which uses them all. */
  private static final int[] PREFIX_BITS = {0, 4, 8};

  private static final int PERIOD_SHIFT = 9;

  private final NodeCache nodes;
  private final long periodMillis;

  /**
   * Registers the state.
   *
   * @param retention the wall time for which an entry is kept at least
   * @param expires whether entries are ever removed
   */
  UserMemory(KeyedStateStore store, KeyContext keys, Duration retention, boolean expires) {
    MapStateDescriptor<Long, long[]> descriptor =
        new MapStateDescriptor<>(
            "hashes", LongSerializer.INSTANCE, LongPrimitiveArraySerializer.INSTANCE);
    if (expires) {
      descriptor.enableTimeToLive(StateTtlConfig.newBuilder(retention).build());
    }
    nodes = new NodeCache(keys, store.getMapState(descriptor), CACHE_BYTES);
    periodMillis = RETENTIONS_PER_PERIOD * retention.toMillis();
  }

  /** Hashes a text. Each kind of text has its own seed, so that the kinds can share a node. */
  static long hash(String text, int seed) {
    return hash(text.getBytes(UTF_8), seed);
  }

  static long hash(byte[] bytes, int seed) {
    return MurmurHash3.hash128x64(bytes, 0, bytes.length, seed)[0];
  }

  long period(long eventTime) {
    return Math.floorDiv(eventTime, periodMillis);
  }

  /** Returns whether the period has an entry with this hash whose time passes the test. */
  boolean contains(String user, long period, long hash, LongPredicate time) throws Exception {
    for (int level = 0; ; level++) {
      long[] entries = nodes.get(user, number(period, level, hash)).values();
      for (int i = 0; i < entries.length; i += 2) {
        if (entries[i] == hash && time.test(entries[i + 1])) {
          return true;
        }
      }
      if (hasRoom(level, entries)) {
        return false;
      }
    }
  }

  void add(String user, long period, long hash, long time, long wall) throws Exception {
    for (int level = 0; ; level++) {
      NodeCache.Node node = nodes.get(user, number(period, level, hash));
      if (hasRoom(level, node.values())) {
        nodes.append(node, hash, time, wall);
        return;
      }
      nodes.touch(node, wall);
    }
  }

  void forget(Set<String> users) {
    nodes.remove(users);
  }

  /** Stores every change. The state is complete only after this. */
  void flush() {
    nodes.flush();
  }

  private static boolean hasRoom(int level, long[] entries) {
    return entries.length < NODE_LENGTH || level == PREFIX_BITS.length;
  }

  /** Numbers a node. If two nodes of a user get the same number, they merely share their room. */
  private static long number(long period, int level, long hash) {
    if (level == PREFIX_BITS.length) {
      return hash + period;
    }
    long levelBit = 1L << PREFIX_BITS[level];
    return period << PERIOD_SHIFT | levelBit | (hash & (levelBit - 1));
  }
}
