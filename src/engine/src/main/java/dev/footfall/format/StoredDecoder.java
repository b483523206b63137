package dev.footfall.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.footfall.event.BadRecord;
import dev.footfall.event.Event;
import dev.footfall.event.EventRow;
import dev.footfall.event.RawRecord;
import dev.footfall.event.Rejection;
import dev.footfall.event.SentValue;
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
 * Reads the events that were stored under one table as rows of a later table, on one thread.
 *
 * <p>A column takes the stored column that had its source, or else that source among the undeclared
 * fields. If the event has neither, the producer is taken to have renamed the field, and the column
 * keeps what it had under its former source.
 *
 * <p>A stored event has been accepted, so a value that today's table cannot read does not reject
 * it. Only that column is NULL, and the result says so.
 */
public final class StoredDecoder {
  /**
   * A stored event as a row.
   *
   * @param row null if the event has no user, type or time under today's table
   * @param lacking the columns that may not be what today's table would have read from the record
   * @param rejection why today's table would not accept such a record
   */
  public record Reread(
      @Nullable EventRow row, Set<String> lacking, @Nullable Rejection rejection) {}

  /**
   * Where a column's value is found: in a stored column, else undeclared, else in its former one.
   */
  private record Plan(
      ColumnReader slot,
      @Nullable StoredColumn stored,
      @Nullable JsonFormat undeclared,
      @Nullable StoredColumn former,
      String formerSource) {}

  private final List<Plan> plans = new ArrayList<>();
  private final Set<String> alwaysLacking = new HashSet<>();
  private final EventRowBuilder rows;

  /** A change of source that is among the {@code corrections} is no renaming. */
  public StoredDecoder(
      StoredTable then, EventTable now, Set<SourceChange> corrections, ClassLoader userCode) {
    rows = new EventRowBuilder(now, userCode);
    for (ColumnReader slot : ColumnReader.of(now)) {
      EventTable.Field field = now.fields().get(slot.index());
      Optional<StoredColumn> stored =
          then.withSource(field).map(old -> new StoredColumn(old, then, slot, now));
      Optional<EventTable.Field> old =
          then.replacedBy(field, now)
              .filter(
                  it ->
                      stored.isEmpty()
                          && !corrections.contains(new SourceChange(it.source(), field.source())));
      Optional<StoredColumn> former = old.map(it -> new StoredColumn(it, then, slot, now));
      plans.add(
          new Plan(
              slot,
              stored.orElse(null),
              stored.isEmpty() ? new JsonFormat(alone(field, now), false) : null,
              former.orElse(null),
              old.map(EventTable.Field::source).orElse("")));
      if (!stored
          .map(StoredColumn::isExact)
          .orElseGet(() -> then.kept(field) && former.map(StoredColumn::isExact).orElse(true))) {
        alwaysLacking.add(field.name());
      }
    }
  }

  /** Whether the two tables give every record the same event time. */
  public static boolean readSameTimes(EventTable one, EventTable other) {
    return StoredColumn.sameTimes(one, other)
        && timeSource(one).equalsIgnoreCase(timeSource(other));
  }

  public Reread read(Event event) {
    @Nullable Object[] cells = rows.blank();
    Map<String, Rejection> failed = new LinkedHashMap<>();
    for (Plan plan : plans) {
      try {
        cells[plan.slot().index()] = value(plan, event);
      } catch (BadRecord e) {
        failed.put(plan.slot().name(), e.rejection());
      }
    }
    try {
      EventRow row = rows.complete(cells, rows.blankSent(), null, failed);
      if (failed.isEmpty()) {
        return new Reread(row, alwaysLacking, null);
      }
      Set<String> lacking = new HashSet<>(alwaysLacking);
      lacking.addAll(failed.keySet());
      return new Reread(row, lacking, failed.values().iterator().next());
    } catch (BadRecord e) {
      return new Reread(
          null, alwaysLacking, failed.values().stream().findFirst().orElse(e.rejection()));
    }
  }

  /**
   * The changes of source that the event shows to be no renaming: it has both fields, with
   * different values.
   */
  public List<SourceChange> corrections(Event event) {
    List<SourceChange> found = new ArrayList<>();
    for (Plan plan : plans) {
      StoredColumn former = plan.former();
      if (former != null && differ(plan, former, event)) {
        found.add(new SourceChange(plan.formerSource(), plan.slot().source()));
      }
    }
    return found;
  }

  private static boolean differ(Plan plan, StoredColumn former, Event event) {
    Object now = null;
    try {
      now = undeclared(plan, event);
      Object before = former.read(event);
      return now != null && before != null && !now.equals(before);
    } catch (BadRecord ofAnotherType) {
      return now != null;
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
    JsonFormat format = plan.undeclared();
    @Nullable Object[] cell = new Object[1];
    if (json != null && format != null) {
      byte[] bytes = json.getBytes(UTF_8);
      format.read(RawRecord.of(bytes), bytes, cell, new SentValue[1]);
    }
    return cell[0];
  }

  private static EventTable alone(EventTable.Field field, EventTable table) {
    return new EventTable(
        table.name(),
        table.topic(),
        EventTable.Format.JSON,
        table.zone(),
        List.of(field),
        List.of(),
        table.options());
  }

  private static String timeSource(EventTable table) {
    return table.fields().get(table.indexOf(EventTable.EVENT_TIME)).source();
  }
}
