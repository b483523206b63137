package dev.footfall.history;

import dev.footfall.eval.JoinKeys;
import dev.footfall.event.EventRow;
import dev.footfall.event.JoinedRow;
import dev.footfall.event.Version;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.Join;
import dev.footfall.store.event.Runs;
import dev.footfall.store.event.VersionReader.AsOf;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Sets the join cells of stored events that have no stored result for a join, or one that lacks a
 * column, by looking up the stored versions.
 */
final class JoinLookups {
  private static final int BATCH_EVENTS = 1_000;

  /** An event that needs a version: the one that it saw, if any is stored, or else the newest. */
  private record Question(int event, AsOf asOf, @Nullable JoinedRow seen) {}

  /** Marks a cell that a stored result has not set, not even to NULL. */
  private enum Stored {
    NO
  }

  private final List<EventTable> tables;
  private final Function<EventTable, VersionLookup> open;
  private final ClassLoader userCode;
  private final Map<String, VersionLookup> lookups = new HashMap<>();
  private final IdentityHashMap<Join, JoinKeys> keys = new IdentityHashMap<>();

  /** Creates the lookups of these tables' joins, given how to open a keyed table. */
  JoinLookups(
      List<EventTable> tables, Function<EventTable, VersionLookup> open, ClassLoader userCode) {
    this.tables = tables.stream().filter(table -> !table.joins().isEmpty()).toList();
    this.open = open;
    this.userCode = userCode;
  }

  Stream<PastEvent> complete(Stream<PastEvent> events) {
    if (tables.isEmpty()) {
      return events;
    }
    return Runs.of(events, (one, other) -> true, BATCH_EVENTS)
        .mapMulti(
            (batch, out) -> {
              tables.forEach(table -> table.joins().forEach(join -> complete(batch, table, join)));
              batch.forEach(out);
            });
  }

  private void complete(List<PastEvent> batch, EventTable table, Join join) {
    List<Question> questions = new ArrayList<>();
    for (int i = 0; i < batch.size(); i++) {
      PastEvent event = batch.get(i);
      EventRow row = event.row();
      JoinedRow seen = event.stored().event().joined().get(join.id());
      if (row == null
          || !event.table().equals(table.name())
          || (seen != null && seen.fill(join, row.cells()))) {
        continue;
      }
      String key =
          keys.computeIfAbsent(join, unused -> new JoinKeys(join, userCode)).of(row.cells());
      byte[] order = seen == null ? null : seen.order();
      if (key != null) {
        questions.add(
            new Question(
                i, new AsOf(key, order == null ? row.time() : Version.timeOf(order)), seen));
      } else if (seen != null) {
        batch.set(i, completed(event, join, seen, List.of()));
      }
    }
    if (questions.isEmpty()) {
      return;
    }
    VersionLookup lookup =
        lookups.computeIfAbsent(join.table().name(), unused -> open.apply(join.table()));
    List<List<PastEvent>> answers = lookup.find(questions.stream().map(Question::asOf).toList());
    for (int i = 0; i < questions.size(); i++) {
      int at = questions.get(i).event();
      JoinedRow seen = questions.get(i).seen();
      batch.set(
          at,
          seen == null
              ? joined(batch.get(at), join, answers.get(i), lookup)
              : completed(batch.get(at), join, seen, answers.get(i)));
    }
  }

  /** Joins an event that has no stored result, given the versions up to its time. */
  private static PastEvent joined(
      PastEvent event, Join join, List<PastEvent> versions, VersionLookup lookup) {
    if (versions.isEmpty()) {
      return lookup.mayHaveLost(event.time()) ? event.alsoLacking(List.of(nameOfAll(join))) : event;
    }
    PastEvent version = versions.get(0);
    if (version.stored().isDeletion()) {
      return event;
    } else if (version.row() == null) {
      return event.alsoLacking(List.of(nameOfAll(join)));
    }
    Objects.requireNonNull(event.row()).cells()[join.matchedCell()] = true;
    return copy(version, join, join.columns(), event);
  }

  /** Takes the columns that a stored result lacks from the version that the event saw. */
  private static PastEvent completed(
      PastEvent event, Join join, JoinedRow seen, List<PastEvent> versions) {
    @Nullable Object[] stored = new Object[Objects.requireNonNull(event.row()).cells().length];
    Arrays.fill(stored, Stored.NO);
    seen.fill(join, stored);
    List<Join.Cell> wanted =
        join.columns().stream().filter(column -> stored[column.cell()] == Stored.NO).toList();
    byte[] order = seen.order();
    return versions.stream()
        .filter(
            version -> version.isRow() && Arrays.equals(order, version.stored().event().order()))
        .findFirst()
        .map(version -> copy(version, join, wanted, event))
        .orElseGet(
            () -> event.alsoLacking(wanted.stream().map(cell -> nameOf(join, cell)).toList()));
  }

  private static PastEvent copy(
      PastEvent version, Join join, List<Join.Cell> columns, PastEvent event) {
    @Nullable Object[] from = Objects.requireNonNull(version.row()).cells();
    @Nullable Object[] to = Objects.requireNonNull(event.row()).cells();
    columns.forEach(column -> to[column.cell()] = from[column.column()]);
    return version.lacking().isEmpty()
        ? event
        : event.alsoLacking(
            columns.stream()
                .filter(cell -> lacks(version, join.table(), cell.column()))
                .map(cell -> nameOf(join, cell))
                .toList());
  }

  /** Whether a version lacks a column, or a field from which the column is computed. */
  static boolean lacks(PastEvent version, EventTable table, int column) {
    int computed = column - table.fields().size();
    return version.lacking().contains(table.columns().get(column).name())
        || (computed >= 0
            && table
                .computed()
                .get(computed)
                .value()
                .cells()
                .anyMatch(cell -> cell < column && lacks(version, table, cell)));
  }

  /** Returns the name by which an event lacks a joined column. */
  static String nameOf(Join join, Join.Cell cell) {
    return join.table().name() + "." + join.table().columns().get(cell.column()).name();
  }

  /** Returns the name by which an event lacks a whole join, even whether it has a row. */
  static String nameOfAll(Join join) {
    return join.table().name() + ".*";
  }
}
