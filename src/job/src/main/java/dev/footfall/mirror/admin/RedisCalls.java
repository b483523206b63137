package dev.footfall.mirror.admin;

import dev.footfall.FootfallException;
import dev.footfall.config.Settings;
import dev.footfall.store.hbase.Deadline;
import dev.footfall.store.mirror.RedisConnection;
import dev.footfall.store.mirror.RedisNode;
import dev.footfall.store.mirror.RedisServers;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisException;
import redis.clients.jedis.params.ScanParams;
import redis.clients.jedis.resps.ScanResult;

/** A command's blocking calls to Redis. Each failure is a {@link FootfallException}. */
public final class RedisCalls implements AutoCloseable {
  private static final Duration TIMEOUT = Duration.ofSeconds(10);
  private static final int KEYS_PER_SCAN = 1_000;

  private final RedisServers servers;

  /** The settings must name a mirror. */
  public RedisCalls(Settings settings) {
    servers = RedisServers.open(settings);
  }

  public List<RedisNode> primaries() {
    return servers.primaries(Deadline.in(TIMEOUT));
  }

  /** Runs commands on the primary that has this key. */
  public <T> T at(byte[] key, Function<RedisConnection, T> commands) {
    return on(servers.primary(RedisServers.slot(key), Deadline.in(TIMEOUT)), commands);
  }

  public <T> T on(RedisNode node, Function<RedisConnection, T> commands) {
    try (RedisConnection connection = node.borrow(Deadline.in(TIMEOUT))) {
      return commands.apply(connection);
    } catch (JedisException e) {
      throw new FootfallException(
          "A call to Redis at %s failed (%s).".formatted(node.server(), e.getMessage()), e);
    }
  }

  /**
   * Hands the matching keys of every primary to {@code pages}, until it returns false. A key that
   * exists all the while comes at least once.
   */
  void scan(byte[] pattern, Predicate<List<byte[]>> pages) {
    ScanParams matching = new ScanParams().match(pattern).count(KEYS_PER_SCAN);
    for (RedisNode node : primaries()) {
      String runId = on(node, RedisConnection::runId);
      ScanResult<byte[]> page = new ScanResult<>(ScanParams.SCAN_POINTER_START_BINARY, List.of());
      do {
        byte[] cursor = page.getCursorAsBytes();
        page = on(node, redis -> new Jedis(unrestarted(redis, runId)).scan(cursor, matching));
        if (!page.getResult().isEmpty() && !pages.test(page.getResult())) {
          return;
        }
      } while (!page.isCompleteIteration());
    }
  }

  @Override
  public void close() {
    servers.close();
  }

  /** A cursor means nothing to another process. */
  private static RedisConnection unrestarted(RedisConnection redis, String runId) {
    if (!redis.runId().equals(runId)) {
      throw new FootfallException("Redis at " + redis.server() + " restarted during a scan.");
    }
    return redis;
  }
}
