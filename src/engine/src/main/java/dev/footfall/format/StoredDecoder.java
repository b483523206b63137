package dev.footfall.format;

import dev.footfall.event.BadRecord;
import dev.footfall.event.Event;
import dev.footfall.event.EventRow;
import dev.footfall.event.Rejection;
import dev.footfall.event.Version;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.SourceChange;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads events that were stored under an earlier version of the event table as rows of the current
 * version. An instance is for one thread.
 *
 * <p>A column's <em>source</em> is the record field that it reads. A column takes its value from
 * the stored column that had the same source, or else from that source among the undeclared fields.
 * If the event has neither, the producer is assumed to have renamed the field, and the column keeps
 * the value from its former source.
 *
 * <p>A stored event has already been accepted, so a value that the current table cannot read does
 * not reject it. Only that column is NULL, and the result reports it.
 */
public final class StoredDecoder {
  /**
   * The result of reading a stored event.
   *
   * @param row the row, or null if the event has no user, type or time under the current table
   * @param lacking the columns that may differ from what the current table would have read from the
   *     original record
   * @param rejection why the current table would reject the original record, if it would
   */
  public record Reread(
      @Nullable EventRow row, Set<String> lacking, @Nullable Rejection rejection) {}

  /**
   * Says where to look for a column's value: in a stored column, else among the undeclared fields,
   * else in the column's former source.
   */
  private record Plan(
      ColumnReader column,
      @Nullable StoredColumn stored,
      @Nullable UndeclaredField undeclared,
      @Nullable StoredColumn former,
      String formerSource) {}

  private final List<Plan> plans = new ArrayList<>();
  private final Set<String> alwaysLacking = new HashSet<>();
  private final RowCells blanks;
  private final RowBuilder rows;

  /**
   * Creates a decoder for the events that were stored under one table.
   *
   * @param corrections the changes of source that fix a wrong mapping instead of following a
   *     renamed field. These columns do not fall back to their former source.
   */
  public StoredDecoder(
      StoredTable storedTable,
      EventTable current,
      Set<SourceChange> corrections,
      ClassLoader userCode) {
    blanks = new RowCells(current, userCode);
    rows = RowBuilder.of(current, blanks);
    for (ColumnReader column : ColumnReader.of(current)) {
      EventTable.Field field = current.fields().get(column.index());
      Optional<StoredColumn> stored =
          storedTable
              .withSource(field)
              .map(old -> new StoredColumn(old, storedTable, column, current));
      Optional<EventTable.Field> old =
          storedTable
              .replacedBy(field, current)
              .filter(
                  it ->
                      stored.isEmpty()
                          && !corrections.contains(new SourceChange(it.source(), field.source())));
      Optional<StoredColumn> former =
          old.map(it -> new StoredColumn(it, storedTable, column, current));
      plans.add(
          new Plan(
              column,
              stored.orElse(null),
              stored.isEmpty() && !field.isMetadata() ? new UndeclaredField(field, current) : null,
              former.orElse(null),
              old.map(EventTable.Field::source).orElse("")));
      if (!stored
          .map(StoredColumn::isExact)
          .orElseGet(
              () -> storedTable.kept(field) && former.map(StoredColumn::isExact).orElse(true))) {
        alwaysLacking.add(field.name());
      }
    }
  }

  /** Whether the two tables give every record the same event time, or version time. */
  public static boolean readSameTimes(EventTable one, EventTable other) {
    return StoredColumn.sameTimes(one, other)
        && timeSource(one).equalsIgnoreCase(timeSource(other));
  }

  public Reread read(Event event) {
    @Nullable Object[] cells = blanks.blank();
    Map<String, Rejection> failed = new LinkedHashMap<>();
    for (Plan plan : plans) {
      try {
        cells[plan.column().index()] = value(plan, event);
      } catch (BadRecord e) {
        failed.put(plan.column().name(), e.rejection());
      }
    }
    // A deletion has only its key, so it lacks nothing.
    Version version = event.version();
    Set<String> unsure = version != null && version.deleted() ? Set.of() : alwaysLacking;
    try {
      EventRow row = rows.restore(event, cells, null, failed);
      if (failed.isEmpty()) {
        return new Reread(row, unsure, null);
      }
      Set<String> lacking = new HashSet<>(unsure);
      lacking.addAll(failed.keySet());
      return new Reread(row, lacking, failed.values().iterator().next());
    } catch (BadRecord e) {
      return new Reread(
          null, alwaysLacking, failed.values().stream().findFirst().orElse(e.rejection()));
    }
  }

  /**
   * Returns the changes of source that this event proves to be corrections: it has both the old and
   * the new field, with different values.
   */
  public List<SourceChange> corrections(Event event) {
    List<SourceChange> found = new ArrayList<>();
    for (Plan plan : plans) {
      StoredColumn former = plan.former();
      if (former != null && differ(plan, former, event)) {
        found.add(new SourceChange(plan.formerSource(), plan.column().source()));
      }
    }
    return found;
  }

  private static boolean differ(Plan plan, StoredColumn former, Event event) {
    Object current = null;
    try {
      current = undeclared(plan, event);
      Object before = former.read(event);
      return current != null && before != null && !current.equals(before);
    } catch (BadRecord ofAnotherType) {
      return current != null;
    }
  }

  private static @Nullable Object value(Plan plan, Event event) {
    StoredColumn stored = plan.stored();
    if (stored != null) {
      return stored.read(event);
    }
    Object value = undeclared(plan, event);
    StoredColumn former = plan.former();
    return value != null || former == null ? value : former.read(event);
  }

  private static @Nullable Object undeclared(Plan plan, Event event) {
    String json = event.undeclared();
    UndeclaredField field = plan.undeclared();
    return json == null || field == null ? null : field.read(json);
  }

  private static String timeSource(EventTable table) {
    String time = table.keyed() ? EventTable.VERSION_TIME : EventTable.EVENT_TIME;
    return table.fields().stream()
        .filter(field -> field.name().equals(time))
        .map(EventTable.Field::source)
        .findFirst()
        .orElse("");
  }
}
