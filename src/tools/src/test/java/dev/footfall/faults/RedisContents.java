package dev.footfall.faults;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.footfall.testing.TestRedis;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import redis.clients.jedis.Jedis;

/** Looks at a mirror's keys with a plain Redis client. Each character of a key is one byte. */
final class RedisContents {
  private static final int TOMBSTONE_BYTES = 16;

  private RedisContents() {}

  /** Returns the keys that hold the values of a row. */
  static List<String> rows(TestRedis server) {
    return strings(server, "footfall:*}:r:*").entrySet().stream()
        .filter(row -> row.getValue().length > TOMBSTONE_BYTES)
        .map(Map.Entry::getKey)
        .toList();
  }

  /** Waits until the server has an open gate for each view, and returns the gates. */
  static Map<String, byte[]> gates(TestRedis server) {
    return FaultHarness.waitFor("open gates")
        .until(
            () -> strings(server, "footfall:*}:gate"),
            gates -> gates.size() >= Visitors.VIEWS.size());
  }

  /**
   * Puts back gates that have expired. The server is then as a restart or a failover would leave it
   * if that took no time, however slow this machine is.
   */
  static void revive(TestRedis server, Map<String, byte[]> gates) {
    try (Jedis jedis = server.connect()) {
      gates.forEach((key, gate) -> jedis.set(key.getBytes(ISO_8859_1), gate));
    }
  }

  private static Map<String, byte[]> strings(TestRedis server, String pattern) {
    Map<String, byte[]> strings = new HashMap<>();
    try (Jedis jedis = server.connect()) {
      for (byte[] key : jedis.keys(pattern.getBytes(ISO_8859_1))) {
        byte[] value = jedis.get(key);
        if (value != null) {
          strings.put(new String(key, ISO_8859_1), value);
        }
      }
    }
    return strings;
  }
}
