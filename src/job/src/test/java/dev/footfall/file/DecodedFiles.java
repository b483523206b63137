package dev.footfall.file;

import dev.footfall.config.Settings;
import dev.footfall.event.Decoded;
import dev.footfall.event.EventRow;
import dev.footfall.event.RawRecord;
import dev.footfall.event.Rejection;
import dev.footfall.format.EventDecoder;
import dev.footfall.schema.EventTable;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Reads files of events as a command does. */
final class DecodedFiles {
  private DecodedFiles() {}

  /** Returns for each record the list of its cells without the time, or why it is rejected. */
  static List<Object> read(Path input, EventTable table) {
    RecordFiles.check(Location.of(input), table);
    List<Object> outcomes = new ArrayList<>();
    try (RecordFiles files = RecordFiles.open(Location.of(input), table)) {
      files.forEachRemaining(record -> outcomes.add(decode(record, table)));
    }
    return outcomes;
  }

  static Object decode(RawRecord record, EventTable table) {
    Decoded decoded =
        new EventDecoder(table, Settings.DEFAULTS, ClassLoader.getSystemClassLoader())
            .decode(record, Long.MAX_VALUE);
    if (decoded instanceof EventRow row) {
      List<Object> cells = new ArrayList<>(Arrays.asList(row.cells()));
      cells.remove(table.indexOf(EventTable.EVENT_TIME));
      return cells;
    }
    return ((Rejection) decoded).detail();
  }
}
