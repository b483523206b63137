package dev.footfall.format;

import dev.footfall.event.BadRecord;
import dev.footfall.event.RawRecord;
import dev.footfall.event.SentValue;
import dev.footfall.schema.EventTable;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads the same records with an old and a new version of the event table, to find out whether
 * replaying them under the new version would lose data.
 */
public final class ReplayCheck {
  private ReplayCheck() {}

  /** Describes what the new table would fail to read from these records, if anything. */
  public static Optional<String> loss(
      EventTable before, EventTable after, List<RawRecord> records) {
    RecordFormat old = RecordFormat.of(before, false);
    RecordFormat current = RecordFormat.of(after, false);
    Set<String> hadValue = new TreeSet<>();
    Set<String> hasValue = new HashSet<>();
    for (RawRecord record : records) {
      if (!read(old, before, record, hadValue).isEmpty()) {
        continue;
      }
      if (before.format() == EventTable.Format.CSV
          && record.columns() == null
          && movesColumn(before, after)) {
        return Optional.of(
            "they are CSV with no column names, and were read in another order of columns");
      }
      String rejection = read(current, after, record, hasValue);
      if (!rejection.isEmpty()) {
        return Optional.of("they would now be rejected (" + rejection + ")");
      }
    }
    StoredTable stored = new StoredTable(before, false, false);
    return after.fields().stream()
        .filter(field -> hadValue.contains(field.name()) && !hasValue.contains(field.name()))
        .flatMap(
            field ->
                stored.replacedBy(field, after).stream()
                    .map(
                        former ->
                            "they have %s and no %s. To read either, declare a column for each, and compute %s with COALESCE"
                                .formatted(former.source(), field.source(), field.name())))
        .findFirst();
  }

  /**
   * Adds the columns that have a value to {@code present}. Returns why the record is rejected, or
   * an empty string if it is not.
   */
  private static String read(
      RecordFormat format, EventTable table, RawRecord record, Set<String> present) {
    byte[] value = record.value();
    if (value == null || record.fault() != null) {
      return "it cannot be read";
    }
    @Nullable Object[] cells = new Object[table.fields().size()];
    try {
      format.read(record, value, cells, new SentValue[cells.length]);
    } catch (BadRecord e) {
      return e.rejection().detail();
    }
    IntStream.range(0, cells.length)
        .filter(i -> cells[i] != null)
        .forEach(i -> present.add(table.fields().get(i).name()));
    return "";
  }

  private static boolean movesColumn(EventTable before, EventTable after) {
    return IntStream.range(0, after.fields().size())
        .anyMatch(
            i -> {
              int was = before.indexOf(after.fields().get(i).name());
              return was >= 0 && was != i;
            });
  }
}
