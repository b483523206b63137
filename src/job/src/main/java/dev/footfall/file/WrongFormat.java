package dev.footfall.file;

import dev.footfall.FootfallException;
import dev.footfall.schema.EventTable;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/**
 * Detects a CSV file given to a JSON table, or the reverse. The user then gets one clear error
 * instead of a rejection for every record.
 */
final class WrongFormat {
  private static final int REQUIRED_CELLS = 3;
  private static final Pattern JSON_START =
      Pattern.compile("(?s)\\[|\\{|\\[\\s*\\{\\s*\".*|\\{\\s*\"[^\"]*\"\\s*:.*");
  private static final Pattern CSV_NAME = Pattern.compile("(?i).*\\.[ct]sv(\\.gz)?");

  private WrongFormat() {}

  /**
   * Returns whether a text file is to be read as JSON or as CSV. A binary or keyed table takes
   * either. For a text table, throws if the first lines are clearly not in its format.
   */
  static EventTable.Format kindOf(List<Line> sample, EventTable table) {
    EventTable.Format format = table.format();
    List<String> texts =
        sample.stream().filter(line -> !line.blank()).map(line -> line.bytes().strip()).toList();
    if (format.binary() || table.keyed()) {
      boolean json =
          texts.isEmpty()
              || JSON_START.matcher(texts.get(0)).matches()
              || 2 * texts.stream().filter(text -> text.startsWith("{")).count() >= texts.size();
      return json ? EventTable.Format.JSON : EventTable.Format.CSV;
    } else if (texts.isEmpty()) {
      return format;
    }
    String file = sample.get(0).file();
    if (format == EventTable.Format.CSV && JSON_START.matcher(texts.get(0)).matches()) {
      throw mismatch(file, "json", "csv");
    } else if (format == EventTable.Format.JSON && isCsv(file, texts)) {
      throw mismatch(file, "csv", "json");
    }
    return format;
  }

  private static boolean isCsv(String file, List<String> texts) {
    if (texts.stream().anyMatch(text -> text.startsWith("{") || text.startsWith("["))) {
      return false;
    }
    return CSV_NAME.matcher(file).matches()
        || CsvLayout.DELIMITERS.stream()
            .map(delimiter -> Pattern.quote(delimiter.toString()))
            .anyMatch(
                delimiter ->
                    texts.stream()
                        .allMatch(text -> text.split(delimiter).length >= REQUIRED_CELLS));
  }

  private static FootfallException mismatch(String file, String found, String declared) {
    return new FootfallException(
        "%s holds %s, but the event table has 'format' = '%s'. Set 'format' = '%s', or convert the file."
            .formatted(file, found.toUpperCase(Locale.ROOT), declared, found));
  }
}
