package dev.footfall.local;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Comparator;
import java.util.stream.Stream;

/** One service's files. Only {@code data/} is precious: each start writes {@code conf/} anew. */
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

  /** The JVM's options. */
  Path options() {
    return conf().resolve("jvm.options");
  }

  /** Exists from when a server is asked to stop until the next is launched. */
  Path stopMark() {
    return root().resolve("stopped");
  }

  Path log() {
    return home.resolve("logs").resolve(service.label() + ".log");
  }

  /** What the process writes to its standard streams, such as a JVM's refusal to start. */
  Path output() {
    return home.resolve("logs").resolve(service.label() + ".out");
  }

  /** Clears what the last process left, keeping its data and, under another name, its logs. */
  void prepare() throws IOException {
    deleteTree(scratch());
    Files.deleteIfExists(stopMark());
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

  static void deleteTree(Path folder) throws IOException {
    if (Files.exists(folder)) {
      try (Stream<Path> files = Files.walk(folder)) {
        for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
          Files.delete(file);
        }
      }
    }
  }
}
