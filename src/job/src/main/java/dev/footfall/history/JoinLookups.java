package dev.footfall.history;

import dev.footfall.eval.JoinKeys;
import dev.footfall.event.EventRow;
import dev.footfall.event.JoinedRow;
import dev.footfall.event.Version;
import dev.footfall.schema.Column;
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
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Sets the join cells of stored events that have no stored result for a join, or one that lacks a
 * column, by looking up the stored versions.
 */
final class JoinLookups {
  private static final int BATCH_EVENTS = 1_000;

  /** An event that needs a version: that with this order or, if it is null, the newest in time. */
  @SuppressWarnings("ArrayRecordComponent")
  private record Question(int event, AsOf asOf, byte @Nullable [] order) {}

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
                i, new AsOf(key, order == null ? row.time() : Version.timeOf(order)), order));
      } else if (order != null) {
        batch.set(i, event.alsoLacking(names(join, column -> true)));
      }
    }
    if (!questions.isEmpty()) {
      List<List<PastEvent>> answers =
          lookups
              .computeIfAbsent(join.table().name(), unused -> open.apply(join.table()))
              .find(questions.stream().map(Question::asOf).toList());
      for (int i = 0; i < questions.size(); i++) {
        int at = questions.get(i).event();
        batch.set(at, joined(batch.get(at), join, questions.get(i).order(), answers.get(i)));
      }
    }
  }

  private static PastEvent joined(
      PastEvent event, Join join, byte @Nullable [] order, List<PastEvent> versions) {
    PastEvent version =
        versions.stream()
            .filter(each -> order == null || Arrays.equals(order, each.stored().event().order()))
            .findFirst()
            .orElse(null);
    boolean absent = version == null || version.stored().isDeletion();
    EventRow found = version == null ? null : version.row();
    if (absent && order == null) {
      return event;
    } else if (absent || version == null || found == null) {
      return event.alsoLacking(names(join, column -> true));
    }
    @Nullable Object[] cells = Objects.requireNonNull(event.row()).cells();
    cells[join.matchedCell()] = true;
    join.columns().forEach(column -> cells[column.cell()] = found.cells()[column.column()]);
    JoinedRow seen = event.stored().event().joined().get(join.id());
    if (seen != null) {
      // The values that were stored with the event are never corrected.
      seen.fill(join, cells);
    }
    return version.lacking().isEmpty()
        ? event
        : event.alsoLacking(names(join, version.lacking()::contains));
  }

  /** Names some of a join's columns as {@code table.column}. */
  private static List<String> names(Join join, Predicate<String> wanted) {
    List<Column> columns = join.table().columns();
    return join.columns().stream()
        .map(cell -> columns.get(cell.column()).name())
        .filter(wanted)
        .map(name -> join.table().name() + "." + name)
        .toList();
  }
}
