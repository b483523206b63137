package dev.footfall.mirror.admin;

import dev.footfall.FootfallException;
import dev.footfall.config.Settings;
import dev.footfall.mirror.KeyScan;
import dev.footfall.store.hbase.Deadline;
import dev.footfall.store.mirror.RedisConnection;
import dev.footfall.store.mirror.RedisNode;
import dev.footfall.store.mirror.RedisServers;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import redis.clients.jedis.exceptions.JedisException;

/** A command's blocking calls to Redis. Each failure is a {@link FootfallException}. */
public final class RedisCalls implements AutoCloseable {
  private static final Duration TIMEOUT = Duration.ofSeconds(10);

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
      throw failure(node, e);
    }
  }

  /**
   * Hands the matching keys of every primary to {@code pages}, until it returns false. A key that
   * exists all the while comes at least once.
   */
  void scan(byte[] pattern, Predicate<List<byte[]>> pages) {
    for (RedisNode node : primaries()) {
      try {
        if (!KeyScan.whilePages(node, pattern, pages)) {
          return;
        }
      } catch (JedisException e) {
        throw failure(node, e);
      }
    }
  }

  @Override
  public void close() {
    servers.close();
  }

  private static FootfallException failure(RedisNode node, JedisException cause) {
    return new FootfallException(
        "A call to Redis at %s failed (%s).".formatted(node.server(), cause.getMessage()), cause);
  }
}
