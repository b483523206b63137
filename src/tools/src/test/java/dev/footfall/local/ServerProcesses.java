package dev.footfall.local;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;

/**
 * Runs named servers that the local stack does not offer. Each has a folder, which is on its class
 * path and holds its log. All are killed when this JVM exits.
 */
public final class ServerProcesses implements AutoCloseable {
  private static final Ports UNOWNED = new Ports();

  private final Path home;
  private final Ports ports = new Ports();
  private final Map<String, ProcessBuilder> commands = new ConcurrentHashMap<>();
  private final Map<String, Process> running = new ConcurrentHashMap<>();

  /** The home is emptied. It is under target/, so that the logs can be read after a failure. */
  public ServerProcesses(String name) throws IOException {
    home = Installation.find().root().resolve("src/tools/target").resolve(name);
    FileUtils.deleteDirectory(home.toFile());
    Runtime.getRuntime().addShutdownHook(new Thread(this::close));
  }

  public Path folder(String name) throws IOException {
    return Files.createDirectories(home.resolve(name));
  }

  public synchronized int port() throws IOException {
    return ports.choose(1, List.of()).get(0);
  }

  /** Returns a free loopback port that no other caller in this JVM has been given. */
  public static synchronized int freePort() throws IOException {
    return UNOWNED.choose(1, List.of()).get(0);
  }

  /** Returns the jars of the local stack's {@code kafka}, {@code hbase} or {@code flink}. */
  public static List<Path> jars(String server) throws IOException {
    return Installation.find().classPath(server);
  }

  /** Returns the command of a small JVM. The arguments are its options, class and arguments. */
  public ProcessBuilder java(String name, List<Path> jars, List<String> arguments)
      throws IOException {
    Path folder = folder(name);
    Jvm.copyLogging(folder);
    List<String> command =
        new ArrayList<>(
            List.of(
                Jvm.java(),
                "-Xmx768m",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-XX:MetaspaceSize=256m",
                "-Djava.net.preferIPv4Stack=true",
                "-Djava.io.tmpdir=" + folder,
                "-Dlog.file=" + folder.resolve("server.log"),
                "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED"));
    command.addAll(Jvm.opens());
    command.addAll(arguments);
    ProcessBuilder builder = new ProcessBuilder(command);
    builder.environment().keySet().removeIf(key -> key.matches("(FLINK|HADOOP|HBASE)_.*"));
    builder
        .environment()
        .put(
            "CLASSPATH",
            Stream.concat(Stream.of(folder), jars.stream())
                .map(Path::toString)
                .collect(joining(File.pathSeparator)));
    return builder;
  }

  public void start(String name, ProcessBuilder command) throws IOException {
    Path folder = folder(name);
    command.directory(folder.toFile()).redirectErrorStream(true);
    commands.put(name, command.redirectOutput(folder.resolve("server.out").toFile()));
    restart(name);
  }

  /** Starts a server that has been killed, with a new log. */
  public void restart(String name) throws IOException {
    Path log = folder(name).resolve("server.log");
    if (Files.exists(log)) {
      Files.move(log, log.resolveSibling("server.log." + System.currentTimeMillis()));
    }
    running.put(name, commands.get(name).start());
  }

  /** Waits for a set-up tool to succeed. */
  public void awaitExit(String name) throws Exception {
    assertThat(running.get(name).waitFor()).as("%s", home.resolve(name)).isZero();
  }

  public void awaitLog(String name, String text) {
    await(name + " to log " + text)
        .atMost(Duration.ofMinutes(5))
        .pollInterval(Duration.ofMillis(500))
        .failFast("It ended. See " + home.resolve(name), () -> !running.get(name).isAlive())
        .until(() -> log(name).contains(text));
  }

  public String log(String name) throws IOException {
    StringBuilder text = new StringBuilder();
    for (String file : List.of("server.log", "server.out")) {
      Path path = folder(name).resolve(file);
      text.append(Files.exists(path) ? Files.readString(path, StandardCharsets.ISO_8859_1) : "");
    }
    return text.toString();
  }

  /** Asks a server to stop, and kills it if it has not done so within a minute. */
  public void stop(String name) {
    Process server = running.get(name);
    server.destroy();
    server.onExit().completeOnTimeout(server, 1, TimeUnit.MINUTES).join();
    kill(name);
  }

  public void kill(String name) {
    Optional.ofNullable(running.get(name))
        .ifPresent(server -> server.destroyForcibly().onExit().join());
  }

  @Override
  public void close() {
    running.keySet().forEach(this::kill);
  }
}
