package dev.footfall.bench;

import dev.footfall.FootfallException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Where the programs are that the mirror's part of the benchmark starts.
 *
 * @param searchPath the folders in which to look for Valkey or Redis, as in {@code PATH}
 * @param feast null to leave out Feast's server
 */
public record MirrorPrograms(String searchPath, @Nullable Feast feast) {
  /** A Python that has Feast, and the script with which it loads and starts Feast's server. */
  public record Feast(Path python, Path script) {
    private static final String SCRIPT = "src/tools/src/bench/feast_server.py";

    /** Throws unless the Python exists, and Footfall's root is a checkout, which has the script. */
    public static Feast of(Path python, Path root) {
      if (!Files.isRegularFile(python) || !Files.isExecutable(python)) {
        throw new FootfallException(
            "--feast must be the path of a Python that has Feast, but %s is not a program."
                .formatted(python));
      }
      if (!Files.exists(root.resolve(SCRIPT))) {
        throw new FootfallException(
            "--feast needs %s, which the distribution leaves out. Run the benchmark from a checkout of Footfall."
                .formatted(SCRIPT));
      }
      return new Feast(python.toAbsolutePath(), root.resolve(SCRIPT).toAbsolutePath());
    }
  }
}
