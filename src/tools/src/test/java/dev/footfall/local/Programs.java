package dev.footfall.local;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Finds the programs that tests need and that Maven cannot bring. */
public final class Programs {
  private Programs() {}

  /** Looks where {@code .ci/install} puts the conda-forge package, and then on the system. */
  public static String find(String program, String condaPackage) {
    Path installed = Installation.find().root().resolve("target").resolve(condaPackage);
    return Stream.concat(
            Stream.of(installed.resolve("sbin"), installed.resolve("bin"), Path.of("/usr/sbin")),
            Stream.of(System.getenv("PATH").split(File.pathSeparator)).map(Path::of))
        .map(folder -> folder.resolve(program))
        .filter(Files::isExecutable)
        .findFirst()
        .orElseThrow(
            () ->
                new AssertionError(
                    "This test needs %s. Put it on PATH, or run: .ci/install %s"
                        .formatted(program, condaPackage)))
        .toString();
  }
}
