package dev.footfall.mirror;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.footfall.store.hbase.Deadline;
import dev.footfall.store.meta.MirroredView;
import dev.footfall.store.mirror.MirrorKeys;
import dev.footfall.store.mirror.RedisConnection;
import dev.footfall.store.mirror.RedisNode;
import dev.footfall.store.mirror.RedisServers;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import org.apache.commons.codec.digest.DigestUtils;
import redis.clients.jedis.CommandArguments;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.Protocol.Command;
import redis.clients.jedis.exceptions.JedisNoScriptException;

/**
 * One shard of one owner's rows, as a caller with a certain epoch and definitions sees it. It runs
 * the operations of {@link ShardScript}, which describes them. A call that throws may or may not
 * have taken effect.
 */
final class Shard {
  static final Duration TIMEOUT = Duration.ofSeconds(1);

  /** A call holds up the server's readers, so it is kept to about a millisecond. */
  static final int ROWS_PER_CALL = 250;

  static final int BYTES_PER_CALL = 1 << 20;

  private static final byte[] SCRIPT = ShardScript.TEXT.getBytes(US_ASCII);
  private static final byte[] SCRIPT_SHA = DigestUtils.sha1Hex(SCRIPT).getBytes(US_ASCII);

  enum Status {
    OK,
    /** The call began a generation. */
    BEGUN,
    /** The call did nothing, and may be made again. */
    REFUSED,
    /** The caller's session or generation is over. */
    LOST,
    /** The server has evicted keys, so the copy cannot go on. */
    EVICTED
  }

  /**
   * The outcome of a call, and the shard's state after it.
   *
   * @param time the server's clock during the call
   * @param received the {@link System#nanoTime} after the call
   * @param copied whether the generation's copy has ended, even if eviction cut it short
   * @param open whether the shard has a gate
   */
  record Reply(
      Status status,
      long time,
      long received,
      long generation,
      boolean copied,
      boolean complete,
      boolean open) {
    /** Returns a time that the server's clock had reached, or will have, at this nanoTime. */
    long timeAt(long nanos) {
      return time + Math.floorDiv(nanos - received, 1_000_000);
    }
  }

  private final RedisServers servers;
  private final MirrorKeys keys;
  private final int index;
  private final int slot;
  private final long epoch;
  private final long definitions;

  private Shard(RedisServers servers, MirrorKeys keys, int index, long epoch, long definitions) {
    this.servers = servers;
    this.keys = keys;
    this.index = index;
    this.slot = RedisServers.slot(keys.state(index));
    this.epoch = epoch;
    this.definitions = definitions;
  }

  static List<Shard> allOf(
      RedisServers servers, MirroredView view, String owner, long definitions) {
    MirrorKeys keys = new MirrorKeys(view, owner);
    return IntStream.range(0, keys.shards())
        .mapToObj(index -> new Shard(servers, keys, index, view.epochOf(owner), definitions))
        .toList();
  }

  /** Returns an id for a session or a generation, small enough for a number in Lua. */
  static long newId() {
    return ThreadLocalRandom.current().nextLong(1, 1L << 52);
  }

  MirrorKeys keys() {
    return keys;
  }

  int index() {
    return index;
  }

  RedisNode node() {
    return servers.primary(slot, Deadline.in(TIMEOUT));
  }

  Reply call(String operation, long... numbers) {
    return run(operation, List.of(), numbers, List.of());
  }

  /** Runs an operation that stores the rows in this generation. */
  Reply store(String operation, List<EncodedRow> rows, long generation, long... numbers) {
    long now = System.currentTimeMillis();
    List<byte[]> rowKeys = new ArrayList<>(rows.size());
    List<byte[]> values = new ArrayList<>(2 * rows.size());
    for (EncodedRow row : rows) {
      rowKeys.add(keys.row(index, row.key()));
      values.add(row.in(generation));
      values.add(Protocol.toByteArray(row.lifeAt(now)));
    }
    return run(operation, rowKeys, numbers, values);
  }

  /** Deletes the rows that are not of the current generation. */
  void sweep() {
    KeyScan.forEachPage(
        node(), keys.everyRow(index), rows -> run("sweep", rows, new long[0], List.of()));
  }

  private Reply run(String operation, List<byte[]> rowKeys, long[] numbers, List<byte[]> values) {
    try (RedisConnection connection = servers.borrow(slot, Deadline.in(TIMEOUT))) {
      List<byte[]> arguments = new ArrayList<>(rowKeys.size() + values.size() + 16);
      arguments.add(keys.state(index));
      arguments.add(keys.gate(index));
      arguments.addAll(rowKeys);
      arguments.add(operation.getBytes(US_ASCII));
      arguments.add(connection.runId().getBytes(US_ASCII));
      arguments.add(Protocol.toByteArray(epoch));
      arguments.add(Protocol.toByteArray(definitions));
      for (long number : numbers) {
        arguments.add(Protocol.toByteArray(number));
      }
      arguments.addAll(values);
      int keyCount = 2 + rowKeys.size();
      try {
        return evaluate(connection, Command.EVALSHA, SCRIPT_SHA, keyCount, arguments);
      } catch (JedisNoScriptException e) {
        return evaluate(connection, Command.EVAL, SCRIPT, keyCount, arguments);
      }
    }
  }

  private static Reply evaluate(
      RedisConnection connection,
      Command command,
      byte[] script,
      int keyCount,
      List<byte[]> arguments) {
    CommandArguments call = new CommandArguments(command).add(script).add(keyCount);
    arguments.forEach(call::add);
    List<?> reply = (List<?>) connection.executeCommand(call);
    return new Reply(
        Status.valueOf(new String((byte[]) reply.get(0), US_ASCII)),
        (Long) reply.get(1),
        System.nanoTime(),
        (Long) reply.get(2),
        (Long) reply.get(3) == 1,
        (Long) reply.get(4) == 1,
        (Long) reply.get(5) == 1);
  }
}
