package dev.footfall.file;

import dev.footfall.FootfallException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Refuses the folders of table formats such as Delta Lake. Only the table's log says which of its
 * files and rows are current, so reading all the files would count deleted and replaced rows.
 */
final class ManagedTables {
  private ManagedTables() {}

  /**
   * Throws if the input folder is such a table, contains one, or lies inside one.
   *
   * @param contents the input folder and everything in it
   */
  static void refuse(Path input, List<Path> contents) throws IOException {
    for (Path above = input.toRealPath().getParent(); above != null; above = above.getParent()) {
      refuseFolder(above, input);
    }
    for (Path path : contents) {
      if (Files.isDirectory(path)) {
        refuseFolder(path, input);
      }
    }
  }

  private static void refuseFolder(Path folder, Path input) throws IOException {
    String format = format(folder);
    if (format != null) {
      throw new FootfallException(
          ("Cannot read %s: %s is %s, whose files may include rows that were deleted or replaced."
                  + " Export its current rows to plain Parquet, and read that.")
              .formatted(input, folder, format));
    }
  }

  private static @Nullable String format(Path folder) throws IOException {
    if (Files.isDirectory(folder.resolve("_delta_log"))) {
      return "a Delta Lake table";
    } else if (Files.isDirectory(folder.resolve(".hoodie"))) {
      return "a Hudi table";
    } else if (Stream.of("snapshot", "manifest", "schema")
        .allMatch(name -> Files.isDirectory(folder.resolve(name)))) {
      return "a Paimon table";
    }
    Path metadata = folder.resolve("metadata");
    if (!Files.isDirectory(metadata) || !Files.isReadable(metadata)) {
      return null;
    }
    try (Stream<Path> files = Files.list(metadata)) {
      return files.anyMatch(file -> file.toString().matches(".*\\.metadata\\.json(\\.gz)?"))
          ? "an Iceberg table"
          : null;
    }
  }
}
