package dev.footfall.format;

import dev.footfall.FootfallException;
import dev.footfall.event.BadRecord;
import dev.footfall.event.RawRecord;
import dev.footfall.event.SentValue;
import dev.footfall.event.text.FormatOptions;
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
    ClassLoader userCode = Thread.currentThread().getContextClassLoader();
    EventTable connected = FormatOptions.connected(before, after);
    RecordReader old = new RecordReader(connected, false, userCode);
    RecordReader current = new RecordReader(after, false, userCode);
    boolean canRead = canRead(connected, userCode);
    Set<String> hadValue = new TreeSet<>();
    Set<String> hasValue = new HashSet<>();
    for (RawRecord record : records) {
      if (canRead
          ? !read(old, before, record, hadValue).isEmpty()
          : record.value() == null || record.fault() != null) {
        continue;
      }
      if (before.format() == EventTable.Format.CSV
          && record.columns() == null
          && movesColumn(before, after)) {
        return Optional.of(
            "they are CSV with no column names, and were read in another order of columns");
      }
      if (hasDerivedSchema(before)
          && hasDerivedSchema(after)
          && !record.textRow()
          && movesColumn(before, after)) {
        return Optional.of(
            "they are Avro with no schema, and were read in another order of columns");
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
      RecordReader format, EventTable table, RawRecord record, Set<String> present) {
    byte[] value = record.value();
    if (value == null || record.fault() != null) {
      return "it cannot be read";
    }
    Set<String> found = new HashSet<>();
    try {
      for (RecordFormat.Part event : format.events(record, value)) {
        @Nullable Object[] cells = new Object[table.fields().size()];
        event.read(cells, new SentValue[cells.length]);
        IntStream.range(0, cells.length)
            .filter(i -> cells[i] != null)
            .forEach(i -> found.add(table.fields().get(i).name()));
      }
    } catch (BadRecord e) {
      return e.rejection().detail();
    }
    present.addAll(found);

    return "";
  }

  /** The old format's registry or classes may be gone. Any record may then have been accepted. */
  private static boolean canRead(EventTable table, ClassLoader userCode) {
    try {
      Codecs.check(table, userCode);
      return (!table.format().registered() || table.options().containsKey(FormatOptions.URL))
          && (!FormatOptions.hasAvroKey(table)
              || FormatOptions.ofKey(table).containsKey(FormatOptions.URL));
    } catch (FootfallException gone) {
      return false;
    }
  }

  private static boolean hasDerivedSchema(EventTable table) {
    return table.format() == EventTable.Format.AVRO
        && !table.options().containsKey(FormatOptions.AVRO_SCHEMA);
  }

  private static boolean movesColumn(EventTable before, EventTable after) {
    List<String> old = inValue(before);
    List<String> current = inValue(after);
    return current.stream()
        .anyMatch(name -> old.contains(name) && old.indexOf(name) != current.indexOf(name));
  }

  private static List<String> inValue(EventTable table) {
    return table.fields().stream()
        .filter(field -> !field.isMetadata())
        .map(EventTable.Field::name)
        .toList();
  }
}
