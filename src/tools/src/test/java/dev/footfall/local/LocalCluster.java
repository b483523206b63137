package dev.footfall.local;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.footfall.config.Settings;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.commons.io.FileUtils;

/**
 * The real servers that all integration tests in a JVM share. Each server starts when it is first
 * needed, and all stop when the JVM exits. If the system property {@code footfall.test.home} names
 * a home folder, the stack in that folder is used instead and is left running.
 */
public final class LocalCluster {
  private static final LocalStack STACK = open();

  private LocalCluster() {}

  /**
   * Starts the needed services, and returns their settings with an HBase namespace that no other
   * caller has.
   */
  public static Settings settings(Service... needed) {
    return STACK.start(List.of(needed)).with(Map.of("footfall.namespace", uniqueName("test")));
  }

  /** A name for a topic or a pipeline that no other test has. */
  public static String uniqueName(String prefix) {
    return prefix + "_" + UUID.randomUUID().toString().substring(0, 8);
  }

  /** Runs a command in this process, with the settings as its {@code --config} file. */
  public static CommandResult run(Settings settings, String... arguments) {
    try {
      Path config = Files.createTempFile("footfall", ".yaml");
      try {
        // JSON is valid YAML.
        new ObjectMapper().writeValue(config.toFile(), settings.asMap());
        List<String> line = new ArrayList<>(List.of(arguments));
        line.add(1, "--config=" + config);
        return CommandResult.of(line.toArray(String[]::new));
      } finally {
        Files.delete(config);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The stack itself, for tests that kill or stop a server. */
  public static LocalStack stack() {
    return STACK;
  }

  private static LocalStack open() {
    String shared = System.getProperty("footfall.test.home", "");
    if (!shared.isEmpty()) {
      return new LocalStack(Path.of(shared), System.err::println);
    }
    // The home is under target/, so that the logs can be read after a failure.
    Path home = Installation.find().root().resolve("src/tools/target/test-stack");
    LocalStack stack = new LocalStack(home, System.err::println);
    kill(stack);
    try {
      FileUtils.deleteDirectory(home.toFile());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Runtime.getRuntime().addShutdownHook(new Thread(() -> kill(stack)));
    return stack;
  }

  /**
   * Kills the servers of a stack whose data is not needed, without waiting for them to flush it.
   */
  static void kill(LocalStack stack) {
    for (LocalStack.Running server : stack.status()) {
      ProcessHandle.of(server.pid()).ifPresent(ProcessHandle::destroyForcibly);
    }
    stack.stop();
  }

  /** The class path of the local Flink, which has only the jars of a stock Flink. */
  public static String flinkClassPath() throws IOException {
    return Installation.find().classPath("flink").stream()
        .map(Path::toString)
        .collect(joining(File.pathSeparator));
  }
}
