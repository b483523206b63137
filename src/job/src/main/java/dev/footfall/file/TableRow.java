package dev.footfall.file;

import dev.footfall.event.Reason;
import dev.footfall.event.Rejection;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A row of an {@link InputTable}.
 *
 * @param location the row's file and line, for messages
 * @param cells the values by column name, in the file's order
 * @param fault why the row could not be read, in which case it has no cells; otherwise null
 * @param reason the kind of that fault
 */
public record TableRow(
    String location, Map<String, @Nullable Object> cells, @Nullable String fault, Reason reason) {
  public TableRow(String location, Map<String, @Nullable Object> cells, @Nullable String fault) {
    this(location, cells, fault, Reason.MALFORMED);
  }

  static TableRow rejected(String location, Rejection rejection) {
    return new TableRow(location, Map.of(), rejection.detail(), rejection.reason());
  }

  static TableRow faulty(Line line, String fault) {
    return new TableRow(line.file() + ":" + line.number(), Map.of(), fault);
  }

  /** Returns the row with the given cells in the columns that it lacks. */
  TableRow orElse(Map<String, @Nullable String> defaults) {
    if (defaults.isEmpty() || fault != null) {
      return this;
    }
    Map<String, @Nullable Object> all = new LinkedHashMap<>(defaults);
    all.putAll(cells);
    return new TableRow(location, all, null);
  }

  static TableRow of(Line line, Map<String, @Nullable Object> cells) {
    return new TableRow(line.file() + ":" + line.number(), cells, null);
  }
}
