package dev.footfall.local;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.footfall.cli.Main;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Runs a main class in a JVM of its own, for tests that set environment variables. */
public final class JavaProcess {
  private JavaProcess() {}

  public static ProcessBuilder footfall(String... arguments) {
    return of(System.getProperty("java.class.path"), Main.class.getName(), arguments);
  }

  /** Like {@link #footfall}, but with the class path that {@code bin/footfall} uses. */
  public static ProcessBuilder installed(String... arguments) throws IOException {
    String classPath =
        Installation.find().commandClassPath().stream()
            .map(Path::toString)
            .collect(joining(File.pathSeparator));
    return of(classPath, Main.class.getName(), arguments);
  }

  public static ProcessBuilder of(String classPath, String mainClass, String... arguments) {
    List<String> command = new ArrayList<>(List.of(Jvm.java(), "-XX:TieredStopAtLevel=1"));
    command.addAll(Jvm.opens());
    command.add(mainClass);
    command.addAll(List.of(arguments));
    ProcessBuilder builder = new ProcessBuilder(command);
    builder.environment().put("CLASSPATH", classPath);
    return builder;
  }

  /** Runs the process to its end. Both of its output streams are in the result's {@code out}. */
  public static CommandResult run(ProcessBuilder builder) throws Exception {
    Process process = builder.redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    return new CommandResult(process.waitFor(), output, "");
  }
}
