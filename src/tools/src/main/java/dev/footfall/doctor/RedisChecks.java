package dev.footfall.doctor;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.footfall.config.Settings;
import dev.footfall.mirror.admin.RedisCalls;
import dev.footfall.store.mirror.RedisConnection;
import dev.footfall.store.mirror.RedisNode;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.commons.lang3.math.NumberUtils;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisAccessControlException;

/** Checks each primary of the mirror's Redis, and the user's permissions. It stores nothing. */
record RedisChecks(Settings settings, Report report) {
  private static final int OLDEST_VERSION = 7;
  private static final double NEARLY_FULL = 0.9;
  private static final String KEY = "footfall:doctor";

  /** Returns the commands that the user may not run on the key, without running any. */
  private static final String REFUSED =
      """
      local refused = {}
      for _, call in ipairs(ARGV) do
        local words = {}
        for word in call:gsub('KEY', KEYS[1]):gmatch('%S+') do words[#words + 1] = word end
        if not redis.acl_check_cmd(unpack(words)) then refused[#refused + 1] = words[1] end
      end
      return refused
      """;

  /** What the job, the readers and the commands send, with as many arguments as Redis requires. */
  private static final List<String> CALLS =
      List.of(
          "MGET KEY",
          "GET KEY",
          "GETRANGE KEY 0 0",
          "EXISTS KEY",
          "SET KEY v",
          "DEL KEY",
          "HGET KEY f",
          "HMGET KEY f",
          "HGETALL KEY",
          "HSET KEY f v",
          "HDEL KEY f",
          "SMEMBERS KEY",
          "SADD KEY m",
          "SREM KEY m",
          "SCAN 0",
          "TIME",
          "EVALSHA s 0");

  void run() {
    try (RedisCalls redis = new RedisCalls(settings)) {
      boolean recent = true;
      for (RedisNode node : redis.primaries()) {
        Map<String, String> info = redis.on(node, RedisConnection::info);
        recent &= version(node, info);
        memory(node, info);
      }
      if (recent) {
        redis
            .at(KEY.getBytes(US_ASCII), this::refusal)
            .ifPresentOrElse(
                report::warning, () -> report.ok("The user may read and write the mirror"));
      }
    }
  }

  private boolean version(RedisNode node, Map<String, String> info) {
    String version = info.getOrDefault("redis_version", "0");
    String product =
        info.containsKey("valkey_version")
            ? "Valkey " + info.get("valkey_version")
            : "Redis " + version;
    if (NumberUtils.toInt(version.split("\\.", -1)[0]) < OLDEST_VERSION) {
      report.failure(
          "%s at %s is too old. Use Redis %d or later, or Valkey."
              .formatted(product, node.server(), OLDEST_VERSION));
      return false;
    }
    report.ok("%s at %s uses %s".formatted(product, node.server(), info.get("used_memory_human")));
    return true;
  }

  private void memory(RedisNode node, Map<String, String> info) {
    long limit = NumberUtils.toLong(info.get("maxmemory"));
    long evicted = NumberUtils.toLong(info.get("evicted_keys"));
    String policy = info.getOrDefault("maxmemory_policy", "noeviction");
    if (!policy.equals("noeviction")) {
      report.warning(
          "%s has the maxmemory-policy %s. If it also has a maxmemory, every read of a key with no row goes to HBase. Set noeviction."
              .formatted(node.server(), policy));
    }
    if (evicted > 0) {
      report.warning(
          "%s has evicted %,d keys. Give it more memory, unless you have done so since."
              .formatted(node.server(), evicted));
    } else if (limit > 0 && NumberUtils.toLong(info.get("used_memory")) > NEARLY_FULL * limit) {
      report.warning(
          "%s is near its maxmemory of %s, at which reads fall back to HBase. Raise it, or mirror fewer views."
              .formatted(node.server(), info.get("maxmemory_human")));
    }
  }

  private Optional<String> refusal(RedisConnection connection) {
    String advice =
        " That is enough only for a reader with MGET. The job and `erase` need the rights in docs/guides/mirror.md.";
    try {
      List<?> refused = (List<?>) new Jedis(connection).eval(REFUSED, List.of(KEY), CALLS);
      return refused.isEmpty()
          ? Optional.empty()
          : Optional.of("The user may not run " + refused + "." + advice);
    } catch (JedisAccessControlException e) {
      return Optional.of("The user may not run scripts on the keys footfall:*." + advice);
    }
  }
}
