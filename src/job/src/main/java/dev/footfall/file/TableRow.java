package dev.footfall.file;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A row of a file that is not one of events, such as labels.
 *
 * @param place its file and line
 * @param cells by column, in the file's order
 * @param fault why it has no cells
 */
public record TableRow(String place, Map<String, @Nullable Object> cells, @Nullable String fault) {
  static TableRow faulty(Line line, String fault) {
    return new TableRow(line.file() + ":" + line.number(), Map.of(), fault);
  }

  static TableRow of(Line line, Map<String, @Nullable Object> cells) {
    return new TableRow(line.file() + ":" + line.number(), cells, null);
  }
}
