package dev.footfall.local;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.footfall.config.Settings;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.URLConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.admin.Admin;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Tests recovery from faults that happen while the stack starts or stops. The tests use the servers
 * that start fastest.
 */
class StackRecoveryIT {
  private static final List<Service> JOBMANAGER = List.of(Service.JOBMANAGER);
  private static final List<Service> KAFKA = List.of(Service.KAFKA);

  private final List<String> messages = new CopyOnWriteArrayList<>();
  private final List<Process> commands = new ArrayList<>();
  @TempDir Path folder;
  private Path home;
  private LocalStack stack;

  /**
   * Starts a service from a separate process, which a test can kill. The arguments are the home
   * folder and the service.
   */
  public static void main(String[] arguments) {
    new LocalStack(Path.of(arguments[0]), System.out::println)
        .start(List.of(Service.valueOf(arguments[1])));
  }

  @BeforeEach
  void openHome() {
    home = folder.resolve("a user's home");
    stack = new LocalStack(home, messages::add);
  }

  @AfterEach
  void endProcesses() {
    commands.forEach(command -> command.destroyForcibly().onExit().join());
    LocalCluster.kill(stack);
    assertThat(servers()).isEmpty();
  }

  @Test
  void aSecondCommandFinishesWhatAKilledOneBegan() throws Exception {
    Process first = command(Service.JOBMANAGER);
    await().atMost(Duration.ofMinutes(1)).until(() -> !stack.status().isEmpty());
    long server = stack.status().get(0).pid();
    signal("STOP", server);
    CompletableFuture<Settings> second =
        CompletableFuture.supplyAsync(() -> stack.start(JOBMANAGER));
    await().until(() -> messages.toString().contains("Waiting for another command"));

    first.destroyForcibly();

    assertAnswers(second.get(1, TimeUnit.MINUTES));
    assertThat(servers()).containsExactly(server);

    signal("STOP", server);
    long before = System.nanoTime();
    assertThat(stack.stop()).isEqualTo(JOBMANAGER);
    assertThat(Duration.ofNanos(System.nanoTime() - before)).isLessThan(Duration.ofSeconds(15));
    assertThat(servers()).isEmpty();
  }

  @Test
  @Tag("slow")
  void eachServerIsTriedAgainIfItIsKilledOrLosesItsPortWhileStarting() throws Exception {
    CompletableFuture<Settings> start =
        CompletableFuture.supplyAsync(() -> stack.start(List.of(Service.TASKMANAGER)));
    await().pollInterval(Duration.ofMillis(10)).until(() -> !stack.status().isEmpty());
    int port = stack.status().get(0).port();

    try (ServerSocket taken = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
      for (int i = 0; i < 2; i++) {
        long taskManager =
            await().until(stack::status, running -> running.size() == 2).get(1).pid();
        ProcessHandle.of(taskManager).orElseThrow().destroyForcibly();
      }

      assertAnswers(start.get(2, TimeUnit.MINUTES));
      assertThat(messages).anyMatch(line -> line.startsWith("Port " + taken.getLocalPort()));
    }
    assertThat(servers()).hasSize(2);
  }

  @Test
  @Tag("slow")
  void aServerThatIsUnrecordedOrHalfStoppedOrJustKilledIsReplaced() throws Exception {
    stack.start(JOBMANAGER);

    Files.writeString(home.resolve("jobmanager/process.json"), "{\"pid\":");
    assertReplaced(servers().get(0));

    long stopping = servers().get(0);
    new ServerProcess(new ServiceFolder(home, Service.JOBMANAGER)).requestStop();
    assertReplaced(stopping);

    long killed = servers().get(0);
    ProcessHandle.of(killed).orElseThrow().destroyForcibly();
    assertReplaced(killed);
  }

  @Test
  @Tag("slow")
  void kafkaStartsAfterACommandWasKilledWhileFormattingIt() throws Exception {
    Process first = command(Service.KAFKA);
    await().atMost(Duration.ofMinutes(1)).until(() -> !servers().isEmpty());
    long formatter = servers().get(0);
    signal("STOP", formatter);
    first.destroyForcibly().waitFor();
    for (String file :
        List.of("bootstrap.checkpoint", "bootstrap.checkpoint.tmp", "meta.properties.tmp")) {
      Files.writeString(home.resolve("kafka/data").resolve(file), "cut");
    }

    try (Admin admin = Admin.create(stack.start(KAFKA).kafka())) {
      assertThat(admin.describeCluster().nodes().get()).hasSize(1);
    }
    assertThat(servers()).hasSize(1).doesNotContain(formatter);
  }

  private void assertReplaced(long pid) throws IOException {
    assertAnswers(stack.start(JOBMANAGER));
    assertThat(servers()).hasSize(1).doesNotContain(pid);
  }

  private static void assertAnswers(Settings settings) throws IOException {
    URI overview =
        URI.create("http://127.0.0.1:" + settings.asMap().get("rest.port") + "/overview");
    URLConnection connection = overview.toURL().openConnection();
    connection.setReadTimeout(30_000);
    try (InputStream answer = connection.getInputStream()) {
      assertThat(answer).asString(UTF_8).contains("flink-version");
    }
  }

  private Process command(Service service) throws IOException {
    Process command =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                getClass().getName(),
                home.toString(),
                service.name())
            .redirectErrorStream(true)
            .redirectOutput(folder.resolve("command.out").toFile())
            .start();
    commands.add(command);
    return command;
  }

  /**
   * Returns the pids of the processes whose command line names an options file in the home folder.
   */
  private List<Long> servers() {
    return ProcessHandle.allProcesses()
        .filter(process -> process.info().commandLine().orElse("").contains("@" + home + "/"))
        .map(ProcessHandle::pid)
        .toList();
  }

  private static void signal(String name, long pid) throws Exception {
    assertThat(new ProcessBuilder("/bin/sh", "-c", "kill -" + name + " " + pid).start().waitFor())
        .isZero();
  }
}
