package dev.footfall.local;

import java.io.File;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import org.apache.commons.io.FileUtils;

/**
 * The locations of one service's files in the home folder. Only {@code data/} must be preserved,
 * because each start recreates {@code conf/}.
 */
record ServiceFolder(Path home, Service service) {

  Path root() {
    return home.resolve(service.label());
  }

  Path conf() {
    return root().resolve("conf");
  }

  Path data() {
    return root().resolve("data");
  }

  Path scratch() {
    return root().resolve("tmp");
  }

  Path processFile() {
    return root().resolve("process.json");
  }

  /** The file that holds the JVM's options. */
  Path options() {
    return conf().resolve("jvm.options");
  }

  /**
   * A marker file that exists from when a server is asked to stop until the next one is launched.
   */
  Path stopMarker() {
    return root().resolve("stopped");
  }

  /** The file that names the program of an optional service, while the stack has that service. */
  Path program() {
    return root().resolve("program");
  }

  /** Returns a command that runs in this folder, and whose output goes to {@link #output}. */
  ProcessBuilder command(List<String> arguments) {
    return new ProcessBuilder(arguments)
        .directory(root().toFile())
        .redirectInput(new File("/dev/null"))
        .redirectErrorStream(true)
        .redirectOutput(Redirect.appendTo(output().toFile()));
  }

  Path log() {
    return home.resolve("logs").resolve(service.label() + ".log");
  }

  /**
   * The file that receives the process's standard output and error, such as the message of a JVM
   * that cannot start.
   */
  Path output() {
    return home.resolve("logs").resolve(service.label() + ".out");
  }

  /**
   * Prepares the folders for a launch. It deletes the last process's temporary files, keeps its
   * data, and renames its logs to {@code *.previous}.
   */
  void prepare() throws IOException {
    FileUtils.deleteDirectory(scratch().toFile());
    Files.deleteIfExists(stopMarker());
    for (Path folder : new Path[] {conf(), data(), scratch(), home.resolve("logs")}) {
      Files.createDirectories(folder);
    }
    for (Path file : new Path[] {log(), output()}) {
      if (Files.exists(file)) {
        Files.move(file, Path.of(file + ".previous"), StandardCopyOption.REPLACE_EXISTING);
      }
      Files.createFile(file);
    }
  }
}
