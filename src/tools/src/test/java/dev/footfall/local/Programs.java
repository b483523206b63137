package dev.footfall.local;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Finds the programs that tests need and that Maven cannot bring. */
public final class Programs {
  private Programs() {}

  /** Looks where {@code .ci/install} puts the conda-forge package, and then on the system. */
  public static String find(String program, String condaPackage) {
    return find(List.of(program), condaPackage);
  }

  /** Finds a program that goes by any of several names. */
  public static String find(List<String> names, String condaPackage) {
    // Tests run in their module's folder.
    Path installed = Path.of("../../target", condaPackage).toAbsolutePath().normalize();
    return Stream.concat(
            Stream.of(installed.resolve("sbin"), installed.resolve("bin"), Path.of("/usr/sbin")),
            Stream.of(System.getenv("PATH").split(File.pathSeparator)).map(Path::of))
        .flatMap(folder -> names.stream().map(folder::resolve))
        .filter(Files::isExecutable)
        .findFirst()
        .orElseThrow(
            () ->
                new AssertionError(
                    "This test needs %s. Put it on PATH, or run: .ci/install %s"
                        .formatted(String.join(" or ", names), condaPackage)))
        .toString();
  }
}
