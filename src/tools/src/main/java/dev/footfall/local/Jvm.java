package dev.footfall.local;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Starts Java processes with one service's jars, configuration and logs. */
record Jvm(ServiceFolder folder, List<Path> jars) {

  /**
   * A system property that turns off the servers' optimising compiler. The tests set it, because
   * their servers do not run long enough to benefit from that compiler.
   */
  private static final String SHORT_LIVED = "footfall.test.short-lived";

  private static final List<String> OPENED =
      List.of(
          "java.io",
          "java.lang",
          "java.lang.reflect",
          "java.net",
          "java.nio",
          "java.text",
          "java.time",
          "java.util",
          "java.util.concurrent",
          "java.util.concurrent.atomic",
          "java.util.concurrent.locks",
          "sun.nio.ch");

  /** Starts a server, as {@link Server#launch} describes. */
  Process detach(String started, List<String> arguments) throws IOException {
    return start(LaunchedProcess.detached(List.of(java())), started, arguments);
  }

  /** Runs a set-up tool and waits for it to end. Throws if the tool fails. */
  void run(List<String> arguments) throws IOException {
    if (start(List.of(java()), Instant.now().toString(), arguments).onExit().join().exitValue()
        != 0) {
      throw new ServerLog(folder).failure("could not be set up");
    }
  }

  private Process start(List<String> launcher, String started, List<String> arguments)
      throws IOException {
    List<String> command = new ArrayList<>(launcher);
    writeOptions();
    command.addAll(LaunchedProcess.identifyingArguments(folder, started));
    command.addAll(arguments);
    ProcessBuilder builder = folder.command(command);
    // These variables, inherited from the user's shell, may point at real clusters or open ports.
    builder.environment().keySet().removeIf(name -> name.matches("(FLINK|HADOOP|HBASE)_.*"));
    builder.environment().put("FLINK_CONF_DIR", folder.conf().toString());
    builder.environment().put("FLINK_PLUGINS_DIR", folder.home().resolve("plugins").toString());
    return builder.start();
  }

  /**
   * Writes the JVM's options to a file. This keeps the command line short enough for the operating
   * system to report it in full.
   */
  private void writeOptions() throws IOException {
    copyLogging(folder.conf());
    List<String> options = new ArrayList<>();
    options.add("-XX:+UseParallelGC");
    if (Boolean.getBoolean(SHORT_LIVED)) {
      options.add("-XX:TieredStopAtLevel=1");
      options.add("-XX:ReservedCodeCacheSize=240m");
    }
    options.add("-XX:+ExitOnOutOfMemoryError");
    options.add("-XX:MetaspaceSize=256m");
    options.add("-Dfile.encoding=UTF-8");
    options.add("-Djava.net.preferIPv4Stack=true");
    options.add("-Djava.io.tmpdir=" + folder.scratch());
    options.add("-Dlog.file=" + folder.log());
    options.addAll(opens());
    options.add("--class-path=" + classPath());
    Files.write(folder.options(), options.stream().map(Jvm::quote).toList());
  }

  private String classPath() {
    return Stream.concat(Stream.of(folder.conf()), jars.stream())
        .map(Path::toString)
        .collect(joining(File.pathSeparator));
  }

  private static String quote(String option) {
    return '"' + option.replace("\\", "\\\\").replace("\"", "\\\"") + '"';
  }

  static String java() {
    return Path.of(System.getProperty("java.home"), "bin", "java").toString();
  }

  static List<String> opens() {
    return OPENED.stream().map(name -> "--add-opens=java.base/" + name + "=ALL-UNNAMED").toList();
  }

  /**
   * Copies the logging configuration into a folder. A process with that folder on its class path
   * logs to the file that the system property {@code log.file} names.
   */
  static void copyLogging(Path folder) throws IOException {
    try (InputStream logging = Jvm.class.getResourceAsStream("server-log4j2.properties")) {
      Files.copy(
          requireNonNull(logging),
          folder.resolve("log4j2.properties"),
          StandardCopyOption.REPLACE_EXISTING);
    }
  }
}
