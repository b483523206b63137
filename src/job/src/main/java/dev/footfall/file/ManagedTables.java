package dev.footfall.file;

import dev.footfall.FootfallException;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Refuses the folders of table formats such as Delta Lake. Only the table's log says which of its
 * files and rows are current, so reading all the files would count deleted and replaced rows.
 */
final class ManagedTables {
  private static final Set<String> LOG_FOLDERS =
      Set.of("_delta_log", ".hoodie", "snapshot", "metadata");

  private ManagedTables() {}

  /**
   * Throws if the input folder is such a table, contains one, or lies inside one.
   *
   * @param contents everything in the input folder
   */
  static void refuse(Location input, List<Location.Entry> contents) throws IOException {
    for (Location above = input.parent(); above != null; above = above.parent()) {
      try {
        refuseFolder(above, input);
      } catch (IOException unreadable) {
        // A user often may not read the folders above their own.
      }
    }
    // Each question is a request to an object store, so only the likely folders are asked about.
    for (Location.Entry entry : contents) {
      int start = entry.name().lastIndexOf('/') + 1;
      if (entry.folder() && LOG_FOLDERS.contains(entry.name().substring(start))) {
        refuseFolder(input.resolve(entry.name().substring(0, start)), input);
      }
    }
  }

  private static void refuseFolder(Location folder, Location input) throws IOException {
    String format = format(folder);
    if (format != null) {
      throw new FootfallException(
          ("Cannot read %s: %s is %s, whose files may include rows that were deleted or replaced."
                  + " Export its current rows to plain Parquet, and read that.")
              .formatted(input, folder, format));
    }
  }

  private static @Nullable String format(Location folder) throws IOException {
    if (has(folder, "_delta_log")) {
      return "a Delta Lake table";
    } else if (has(folder, ".hoodie")) {
      return "a Hudi table";
    } else if (has(folder, "snapshot") && has(folder, "manifest") && has(folder, "schema")) {
      return "a Paimon table";
    }
    boolean iceberg =
        has(folder, "metadata")
            && folder.resolve("metadata").list(1).stream()
                .anyMatch(file -> file.name().matches(".*\\.metadata\\.json(\\.gz)?"));
    return iceberg ? "an Iceberg table" : null;
  }

  private static boolean has(Location folder, String subfolder) throws IOException {
    Location.Entry entry = folder.resolve(subfolder).status();
    return entry != null && entry.folder();
  }
}
