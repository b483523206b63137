package dev.footfall.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.footfall.FootfallException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LocalStackTest {
  @TempDir Path home;

  @Test
  void stoppingAStackThatNeverRanLeavesNoTrace() {
    LocalStack stack = new LocalStack(home.resolve("unused"), message -> {});

    assertThat(stack.stop()).isEmpty();
    assertThat(stack.status()).isEmpty();
    assertThat(home).isEmptyDirectory();
  }

  @Test
  void anotherProcessWithARecordedPidIsLeftAlone() throws IOException {
    Process unrelated = new ProcessBuilder("sleep", "60").start();
    try {
      new ProcessRecord(unrelated.pid(), "2024-05-01T10:00:00Z", List.of(20_001), true)
          .write(prepared());
      LocalStack stack = new LocalStack(home, message -> {});

      assertThat(stack.status()).isEmpty();
      assertThat(stack.stop()).isEmpty();
      assertThat(unrelated.isAlive()).isTrue();
    } finally {
      unrelated.destroy();
    }
  }

  @Test
  void aMissingRedisIsExplainedAndNotRemembered() {
    LocalStack stack = new LocalStack(home, message -> {});

    assertThatThrownBy(() -> stack.addRedis(home.toString()))
        .isInstanceOf(FootfallException.class)
        .hasMessageContainingAll("apt-get install redis-server", "conda-forge valkey-server");
    assertThat(stack.start(List.of(Service.REDIS)).asMap()).isEmpty();
  }

  @Test
  void aHomeThatIsAFileIsNamed() throws IOException {
    Path file = Files.createFile(home.resolve("file"));

    assertThatThrownBy(() -> new LocalStack(file, message -> {}).start(List.of(Service.KAFKA)))
        .isInstanceOf(FootfallException.class)
        .hasMessageContainingAll(file.toString(), "FOOTFALL_HOME");
  }

  @Test
  void onlyAPortThatIsTakenChanges() throws IOException {
    int free = new Ports().choose(1, List.of()).get(0);
    try (ServerSocket taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      List<Integer> ports = new Ports().choose(2, List.of(taken.getLocalPort(), free));

      assertThat(ports).doesNotContain(taken.getLocalPort()).endsWith(free).hasSize(2);
    }
  }

  @Test
  void aFailedStartGivesTheRootCauseAndTheLog() throws IOException {
    ServiceFolder folder = prepared();
    Files.writeString(
        folder.log(),
        """
        2024-05-01T10:00:00,000 INFO  [main] Broker - Starting
        2024-05-01T10:00:01,000 ERROR [main] Broker - Giving up
        java.lang.RuntimeException: wrapped
        \tat Broker.start(Broker.java:1)
        Caused by: java.io.IOException: No space left on device
        2024-05-01T10:00:02,000 ERROR [main] Broker - While closing
        java.lang.IllegalStateException: closed
        """);

    assertThat(new ServerLog(folder).failure("ended"))
        .hasMessage(
            "The local kafka ended: java.io.IOException: No space left on device. See "
                + folder.log());
  }

  @Test
  void aJvmThatNeverLoggedIsExplainedByItsOutput() throws IOException {
    ServiceFolder folder = prepared();
    Files.writeString(folder.output(), "Could not reserve enough space\n");

    assertThat(new ServerLog(folder).failure("ended"))
        .hasMessageEndingWith("Could not reserve enough space. See " + folder.output());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"", "{\"pid\":47", "{}", "null", "\0\0\0\0\0", "{\"pid\":1,\"ports\":[]}"})
  void aDamagedRecordCountsAsNone(String text) throws IOException {
    Files.writeString(prepared().processFile(), text);
    LocalStack stack = new LocalStack(home, message -> {});

    assertThat(stack.status()).isEmpty();
    assertThat(stack.stop()).isEmpty();
  }

  @Test
  void aServerIsStoppedThroughALinkToItsHomeButNotThroughACopy(@TempDir Path other)
      throws IOException {
    Process server = launchIdle();
    try {
      Path copy = Files.createDirectories(other.resolve("copy/kafka"));
      Files.copy(home.resolve("kafka/process.json"), copy.resolve("process.json"));
      LocalStack copied = new LocalStack(other.resolve("copy"), message -> {});
      assertThat(copied.status()).isEmpty();
      assertThat(copied.stop()).isEmpty();
      assertThat(server.isAlive()).isTrue();

      Path link = Files.createSymbolicLink(other.resolve("link"), home);
      assertThat(new LocalStack(link, message -> {}).stop()).containsExactly(Service.KAFKA);
      assertThat(server.onExit()).succeedsWithin(Duration.ofSeconds(10));
      Files.delete(link);
    } finally {
      server.destroyForcibly();
    }
  }

  @Test
  void aServerIsStoppedAfterItsHomeIsDeleted() throws IOException {
    Process server = launchIdle();
    try {
      FileUtils.deleteDirectory(home.toFile());

      assertThat(new LocalStack(home, message -> {}).stop()).containsExactly(Service.KAFKA);
      assertThat(server.onExit()).succeedsWithin(Duration.ofSeconds(10));
    } finally {
      server.destroyForcibly();
    }
  }

  /** Launches a program that only sleeps, and records it as the Kafka process. */
  private Process launchIdle() throws IOException {
    ServiceFolder folder = prepared();
    Path source =
        Files.writeString(
            folder.root().resolve("Idle.java"),
            """
      class Idle {
        public static void main(String[] arguments) throws Exception {
          System.out.println("up");
          Thread.sleep(60_000);
        }
      }
      """);
    Process server = new Jvm(folder, List.of()).detach("noon", List.of(source.toString()));
    new ProcessRecord(server.pid(), "noon", List.of(20_001), true).write(folder);
    await()
        .atMost(Duration.ofMinutes(1))
        .until(() -> Files.readString(folder.output()).contains("up"));
    return server;
  }

  private ServiceFolder prepared() throws IOException {
    ServiceFolder folder = new ServiceFolder(home, Service.KAFKA);
    folder.prepare();
    return folder;
  }
}
