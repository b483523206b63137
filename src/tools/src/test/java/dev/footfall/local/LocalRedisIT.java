package dev.footfall.local;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.Jedis;

@Tag("slow")
class LocalRedisIT {
  private static final List<Service> REDIS = List.of(Service.REDIS);

  private Path home;

  @BeforeEach
  void askForRedis(@TempDir Path folder) {
    home = folder.resolve("a home's \"name\"");
    Path program =
        Path.of(Programs.find(List.of("valkey-server", "redis-server"), "valkey-server"));
    stack().addRedis(String.valueOf(program.getParent()));
  }

  @AfterEach
  void stop() {
    stack().stop();
  }

  @Test
  void laterCommandsStartItOnLoopbackAndStopItWithTheRest() {
    try (Jedis redis = new Jedis(start())) {
      assertThat(redis.configGet("bind")).containsValue("127.0.0.1");
      redis.set("erased", "row");
    }
    assertThat(stack().status()).extracting(LocalStack.Running::service).isEqualTo(REDIS);

    assertThat(stack().stop()).isEqualTo(REDIS);
    assertThat(stack().status()).isEmpty();
    assertThat(home.resolve("redis/data")).isEmptyDirectory();
  }

  @Test
  void aRunningServerIsKeptAndAKilledOneReturnsToItsAddress() {
    URI address = start();
    long pid = stack().status().get(0).pid();
    assertThat(start()).isEqualTo(address);
    assertThat(stack().status().get(0).pid()).isEqualTo(pid);

    ProcessHandle.of(pid).orElseThrow().destroyForcibly();

    assertThat(start()).isEqualTo(address);
    try (Jedis redis = new Jedis(address)) {
      assertThat(redis.ping()).isEqualTo("PONG");
    }
  }

  @Test
  void removingItStopsItForGood() {
    start();

    stack().removeRedis();

    assertThat(stack().start(REDIS).asMap()).isEmpty();
    assertThat(stack().status()).isEmpty();
  }

  private URI start() {
    return URI.create(stack().start(REDIS).asMap().get("footfall.mirror.url"));
  }

  /** Each command makes its own. */
  private LocalStack stack() {
    return new LocalStack(home, message -> {});
  }
}
