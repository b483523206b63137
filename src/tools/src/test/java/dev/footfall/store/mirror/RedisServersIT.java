package dev.footfall.store.mirror;

import static dev.footfall.store.mirror.HandMirror.patiently;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.footfall.FootfallException;
import dev.footfall.config.Settings;
import dev.footfall.server.TestAuthority;
import dev.footfall.store.hbase.Deadline;
import dev.footfall.testing.TestRedis;
import dev.footfall.testing.TestRedisCluster;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Protocol.Command;
import redis.clients.jedis.exceptions.JedisConnectionException;

@Tag("slow")
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class RedisServersIT {
  private static final String PASSWORD = "open sesame";

  @Test
  void tlsNeedsTheRightAuthorityHostAndPassword(@TempDir Path folder) throws Exception {
    Path secret = Files.writeString(folder.resolve("password"), PASSWORD + "\n");
    Path otherCa = Files.writeString(folder.resolve("ca.pem"), new TestAuthority().rootPem());
    try (TestRedis redis = TestRedis.options().tls().password(PASSWORD).start()) {
      Settings right = with(secured(redis.url(), redis), "password", "${file:" + secret + "}");
      assertThat(redis.<String>call(Jedis::info)).contains("run_id:" + runId(right));

      String localhost = redis.url().replace(TestRedis.HOST, "localhost");
      assertThat(refusal(with(right, "url", localhost))).contains("certificate must name");
      assertThat(refusal(with(right, "ca-file", "" + otherCa))).contains("signed by a CA");
      assertThat(refusal(with(right, "ca-file", ""))).contains("signed by a CA");
      assertThat(refusal(with(right, "password", "sesame"))).contains("footfall.mirror.password");
      assertThat(refusal(with(right, "password", ""))).contains("footfall.mirror.password");
      assertThat(refusal(HandMirror.at(redis.url().replace("rediss", "redis")))).contains("TLS");
    }
  }

  @Test
  void aServerThatRepeatsAnUnknownCommandDoesNotShowThePassword() throws Exception {
    try (TestRedis redis = TestRedis.options().arguments("--rename-command", "AUTH", "X").start()) {
      assertThat(refusal(with(HandMirror.at(redis.url()), "password", PASSWORD)))
          .contains("has no AUTH command");
    }
  }

  @Test
  void aClusterWithTlsIsFoundFromOneNodeByAUserWhoMayOnlyRead() throws Exception {
    try (TestRedisCluster cluster = TestRedis.options().tls().password("root").startCluster()) {
      String[] rules = {
        "on", ">" + PASSWORD, "~footfall:*", "+mget", "+info", "+ping", "+cluster|slots"
      };
      cluster.nodes().forEach(node -> node.call(jedis -> jedis.aclSetUser("reader", rules)));
      TestRedis seed = cluster.nodes().get(1);
      try (RedisServers servers =
          RedisServers.open(with(secured(seed.url(), seed), "user", "reader"))) {
        assertThat(servers.isCluster(patiently())).isTrue();
        assertThat(servers.primaries(patiently()))
            .map(node -> node.server().port())
            .isEqualTo(cluster.nodes().stream().map(TestRedis::port).toList());
        try (RedisConnection last = servers.borrow(16_383, patiently())) {
          assertThat(cluster.nodes().get(2).<String>call(Jedis::info))
              .contains("run_id:" + last.runId());
        }
      }
    }
  }

  @Test
  void aHandshakeThatHangsDoesNotHoldTheBorrower() throws Exception {
    try (TestRedis redis = TestRedis.options().tls().password(PASSWORD).start();
        RedisServers servers = RedisServers.open(secured(redis.url(), redis))) {
      redis.freeze();
      // The attempt's own timeout would give another message.
      assertThatThrownBy(() -> servers.borrow(0, briefly())).hasMessageEndingWith("in time.");
      redis.thaw();

      await()
          .atMost(Duration.ofMinutes(1))
          .ignoreExceptionsInstanceOf(FootfallException.class)
          .untilAsserted(() -> servers.borrow(0, patiently()).close());
    }
  }

  @Test
  void theDeadlineEndsAWaitForThePoolAndAWriteThatBlocks() throws Exception {
    try (TestRedis redis = TestRedis.start();
        RedisServers servers = RedisServers.open(HandMirror.at(redis.url()))) {
      List<RedisConnection> all =
          Stream.generate(() -> servers.borrow(0, patiently()))
              .limit(RedisNode.MAX_CONNECTIONS)
              .toList();
      assertThatThrownBy(() -> servers.borrow(0, briefly())).hasMessageContaining("busy");
      all.forEach(RedisConnection::close);

      redis.freeze();
      try (RedisConnection connection = servers.borrow(0, briefly())) {
        assertThatThrownBy(() -> connection.sendCommand(Command.ECHO, new byte[32 << 20]))
            .isInstanceOf(JedisConnectionException.class);
      }
    }
  }

  @Test
  void aReplyThatWasNotReadNeverReachesTheNextBorrower() throws Exception {
    try (TestRedis redis = TestRedis.start();
        RedisServers servers = RedisServers.open(HandMirror.at(redis.url()))) {
      try (RedisConnection first = servers.borrow(0, patiently())) {
        first.sendCommand(Command.ECHO, "first");
      }
      try (RedisConnection second = servers.borrow(0, patiently())) {
        assertThat(new Jedis(second).echo("second")).isEqualTo("second");
      }
    }
  }

  @Test
  void aReplicaIsRefusedUntilItIsPromoted() throws Exception {
    try (TestRedis primary = TestRedis.start();
        TestRedis replica = primary.addReplica();
        RedisServers both = RedisServers.open(HandMirror.at(replica.url() + "," + primary.url()))) {
      assertThat(refusal(HandMirror.at(replica.url()))).contains("is a replica");
      assertThat(both.primary(0, patiently()).server().port()).isEqualTo(primary.port());

      primary.kill();
      replica.promote();

      await()
          .atMost(Duration.ofMinutes(1))
          .ignoreExceptions()
          .until(
              () -> {
                try (RedisConnection connection = both.borrow(0, patiently())) {
                  return connection.ping() && connection.server().port() == replica.port();
                }
              });
    }
  }

  private static Deadline briefly() {
    return Deadline.in(Duration.ofMillis(100));
  }

  private static Settings secured(String url, TestRedis redis) {
    return with(with(HandMirror.at(url), "ca-file", "" + redis.caFile()), "password", PASSWORD);
  }

  private static Settings with(Settings settings, String name, String value) {
    return settings.with(Map.of("footfall.mirror." + name, value));
  }

  private static String runId(Settings settings) {
    try (RedisServers servers = RedisServers.open(settings);
        RedisConnection connection = servers.borrow(0, patiently())) {
      return connection.runId();
    }
  }

  private static String refusal(Settings settings) {
    Throwable failure = catchThrowable(() -> runId(settings));
    assertThat(failure).isInstanceOf(FootfallException.class);
    assertThat(ExceptionUtils.getStackTrace(failure)).doesNotContain("sesame");
    return String.valueOf(failure.getMessage());
  }
}
