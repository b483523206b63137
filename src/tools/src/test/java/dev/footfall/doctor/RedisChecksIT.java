package dev.footfall.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import dev.footfall.config.Settings;
import dev.footfall.testing.TestRedis;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;

@Tag("slow")
class RedisChecksIT {
  private static final Map<String, String> LOGIN =
      Map.of("footfall.mirror.user", "footfall", "footfall.mirror.password", "sesame");

  @Test
  void theGuidesUserPassesAndNothingIsStored() throws Exception {
    try (TestRedis redis = TestRedis.start()) {
      String[] rules = rulesOfTheGuide();
      redis.call(it -> it.aclSetUser("footfall", rules));

      assertThat(check(redis, LOGIN)).hasSize(2).allMatch(line -> line.startsWith("  ok"));
      assertThat(redis.call(Jedis::dbSize)).isZero();
    }
  }

  @Test
  void missingRightsAreNamed() throws Exception {
    try (TestRedis redis = TestRedis.start()) {
      redis.call(it -> it.aclSetUser("footfall", "on", ">sesame", "~*", "+@all", "-del", "-scan"));
      assertThat(check(redis, LOGIN)).last().asString().contains("WARN", "DEL", "SCAN");

      redis.call(it -> it.aclSetUser("footfall", "resetkeys", "~other:*"));
      assertThat(check(redis, LOGIN)).last().asString().contains("WARN", "footfall:*");
    }
  }

  @Test
  void evictionIsAWarning() throws Exception {
    try (TestRedis redis =
        TestRedis.options()
            .arguments("--maxmemory", "4mb", "--maxmemory-policy", "allkeys-lru")
            .start()) {
      for (int i = 0; i < 50; i++) {
        String key = "key" + i;
        redis.call(it -> it.set(key, "x".repeat(100_000)));
      }

      assertThat(String.join("\n", check(redis, Map.of())))
          .contains("maxmemory-policy allkeys-lru", "has evicted");
    }
  }

  private static String[] rulesOfTheGuide() throws Exception {
    String start = "ACL SETUSER footfall ";
    return Files.readAllLines(Path.of("../../docs/guides/mirror.md")).stream()
        .filter(line -> line.startsWith(start))
        .map(line -> line.substring(start.length()).replace(">PASSWORD", ">sesame").split(" "))
        .findFirst()
        .orElseThrow();
  }

  private static List<String> check(TestRedis redis, Map<String, String> login) {
    List<String> lines = new ArrayList<>();
    Settings settings = new Settings(login).with(Map.of("footfall.mirror.url", redis.url()));
    new RedisChecks(settings, new Report(lines::add)).run();
    return lines;
  }
}
