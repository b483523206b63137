package dev.footfall.store.mirror;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.footfall.store.hbase.KeyBuilder;
import dev.footfall.store.hbase.KeyParser;
import dev.footfall.store.hbase.Salt;
import dev.footfall.store.meta.MirroredView;
import java.nio.BufferUnderflowException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.hbase.util.Bytes;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.util.JedisClusterCRC16;

/**
 * Names the Redis keys of one owner's part of a view. Each starts with {@code
 * footfall:<id>:<owner's hash>:{<shard's tag>}:}, and ends in {@code gate}, {@code state}, or
 * {@code r:} and the key columns with a separator after each. All keys of a shard share a hash
 * slot. It is safe for use by many threads.
 */
public final class MirrorKeys {
  /** The number of shards in a cluster. A single server has one. */
  public static final int CLUSTER_SHARDS = 16;

  private static final int OWNER_BYTES = 4;
  private static final int GOLDEN_RATIO = 0x9e3779b9;

  private final String prefix;
  private final byte[][] gates;
  private final byte[][] states;
  private final byte[][] rowPrefixes;

  public MirrorKeys(MirroredView view, String owner) {
    prefix = prefix(view) + HexFormat.of().formatHex(Salt.md5(owner), 0, OWNER_BYTES) + ":";
    gates = new byte[view.shards()][];
    states = new byte[view.shards()][];
    rowPrefixes = new byte[view.shards()][];
    for (int shard = 0; shard < view.shards(); shard++) {
      String start = prefix + "{" + tag(shard, view.shards()) + "}:";
      gates[shard] = (start + "gate").getBytes(US_ASCII);
      states[shard] = (start + "state").getBytes(US_ASCII);
      rowPrefixes[shard] = (start + "r:").getBytes(US_ASCII);
    }
  }

  /** Returns the SCAN pattern for every key of the view, of any owner. */
  public static byte[] everyKeyOf(MirroredView view) {
    return (prefix(view) + "*").getBytes(US_ASCII);
  }

  /** Returns the key of the set of the owners that have keys of the view. */
  public static String owners(MirroredView view) {
    return prefix(view) + "{owners}";
  }

  public int shards() {
    return gates.length;
  }

  /** The Java language specifies the hash codes of lists and strings, so they can be stored. */
  public int shardOf(List<String> key) {
    return gates.length == 1
        ? 0
        : (int) ((Integer.toUnsignedLong(key.hashCode() * GOLDEN_RATIO) * gates.length) >>> 32);
  }

  public byte[] gate(int shard) {
    return gates[shard];
  }

  public byte[] state(int shard) {
    return states[shard];
  }

  /** Returns the Redis key of a row in its {@link #shardOf shard}. This is on the read path. */
  public byte[] row(int shard, List<String> key) {
    KeyBuilder columns = new KeyBuilder();
    for (String column : key) {
      columns.text(column).separator();
    }
    return Bytes.add(rowPrefixes[shard], columns.build());
  }

  /** Returns the SCAN pattern for the shard's rows. */
  public byte[] everyRow(int shard) {
    return Bytes.add(rowPrefixes[shard], new byte[] {'*'});
  }

  /** Returns the key columns in the Redis key of one of the shard's rows. */
  private List<String> columnsOf(int shard, byte[] row, int columns) {
    KeyParser parser = new KeyParser(row, rowPrefixes[shard].length);
    List<String> key = new ArrayList<>(columns);
    while (key.size() < columns) {
      key.add(parser.text());
    }
    return key;
  }

  /** Returns the SCAN pattern for this owner's rows in every shard. */
  public byte[] everyRow() {
    return (prefix + "{*}:r:*").getBytes(US_ASCII);
  }

  /** Returns the key columns, if a reader would look for a row with them under this Redis key. */
  public Optional<List<String>> parse(byte[] row, int columns) {
    for (int shard = 0; shard < shards(); shard++) {
      if (Bytes.startsWith(row, rowPrefixes[shard])) {
        try {
          List<String> key = columnsOf(shard, row, columns);
          return Optional.of(key).filter(it -> Bytes.equals(row(shardOf(it), it), row));
        } catch (BufferUnderflowException notOurs) {
          return Optional.empty();
        }
      }
    }
    return Optional.empty();
  }

  /** Returns the gate of the shard that has this key, whatever its owner. */
  public static byte[] gateBeside(byte[] key) {
    return beside(key, ":gate");
  }

  public static byte[] stateBeside(byte[] key) {
    return beside(key, ":state");
  }

  private static byte[] beside(byte[] key, String name) {
    return Bytes.add(Bytes.head(key, Bytes.indexOf(key, (byte) '}') + 1), name.getBytes(US_ASCII));
  }

  private static String prefix(MirroredView view) {
    return "footfall:" + view.id() + ":";
  }

  /**
   * Returns the lowest number whose slot is in the shard's share of the slots, so that the shards
   * are spread evenly over the nodes of a cluster.
   */
  private static int tag(int shard, int shards) {
    int tag = 0;
    while (JedisClusterCRC16.getSlot(Integer.toString(tag)) * shards / Protocol.CLUSTER_HASHSLOTS
        != shard) {
      tag++;
    }
    return tag;
  }
}
