package dev.footfall.history;

import dev.footfall.event.EventRow;
import dev.footfall.feature.Branch;
import dev.footfall.feature.Definitions;
import dev.footfall.feature.View;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.Join;
import dev.footfall.time.TimeWindow;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;

/**
 * Works out from when each measure is complete, given that some stored events are unusable or lack
 * a column under the current event tables. The caller passes in every event that it reads, and this
 * class remembers the time of the newest such event. It is not thread-safe.
 */
public final class MissingHistory {
  /**
   * A column that some events lack. An unusable event counts as lacking its time, on which every
   * measure depends.
   */
  private record Lack(String table, String column) {}

  private final Definitions definitions;
  private final Map<Lack, Long> newest = new HashMap<>();

  /** When the last superseded version with a lack was superseded. It counts at no later time. */
  private final Map<Lack, Long> supersededAt = new HashMap<>();

  public MissingHistory(Definitions definitions) {
    this.definitions = definitions;
  }

  /** Takes one event into account. This is on the per-event path. */
  public void observe(PastEvent event) {
    if (event.stored().isDeletion()) {
      return;
    }
    for (String column : event.row() == null ? Set.of(EventTable.EVENT_TIME) : event.lacking()) {
      Lack lack = new Lack(event.table(), column);
      if (event.until() == Long.MAX_VALUE) {
        newest.merge(lack, ownTime(event), Math::max);
      } else {
        supersededAt.merge(lack, event.until(), Math::max);
      }
    }
  }

  /** Returns the time to which time bounds apply, which a keyed row may have in a column. */
  private long ownTime(PastEvent event) {
    if (event.stored().event().version() == null) {
      return event.time();
    }
    EventRow row = event.row();
    int column = definitions.table(event.table()).indexOf(EventTable.EVENT_TIME);
    return row != null && column >= 0 && row.cells()[column] instanceof Instant own
        ? own.toEpochMilli()
        : Math.max(event.time(), event.stored().event().arrival());
  }

  /**
   * Returns the first as-of time at which the window of the measure at this index contains no event
   * that is unusable for it, or {@link Long#MIN_VALUE} if there was no such event.
   */
  public long completeFrom(View view, int measure) {
    return LongStream.concat(
            times(newest, view, measure).map(view.measures().get(measure).window()::leaves),
            times(supersededAt, view, measure).map(time -> time + 1))
        .max()
        .orElse(Long.MIN_VALUE);
  }

  /**
   * Returns the first as-of time from which no row of a keyed table lacks this column, or {@link
   * TimeWindow#NEVER} if a current row does.
   */
  public long completeFrom(EventTable keyed, String column) {
    Set<String> needed = new HashSet<>(List.of(EventTable.EVENT_TIME, column));
    int computed = keyed.indexOf(column) - keyed.fields().size();
    if (computed >= 0) {
      keyed
          .computed()
          .get(computed)
          .value()
          .cells()
          .forEach(cell -> needed.add(keyed.columns().get(cell).name()));
    }
    long from = Long.MIN_VALUE;
    for (String name : needed) {
      Lack lack = new Lack(keyed.name(), name);
      if (newest.containsKey(lack)) {
        return TimeWindow.NEVER;
      }
      Long superseded = supersededAt.get(lack);
      from = superseded == null ? from : Math.max(from, superseded + 1);
    }
    return from;
  }

  private LongStream times(Map<Lack, Long> lacks, View view, int measure) {
    return lacks.entrySet().stream()
        .filter(
            lack ->
                view.branchesOf(lack.getKey().table()).stream()
                    .anyMatch(branch -> dependsOn(branch, measure, lack.getKey().column())))
        .mapToLong(Map.Entry::getValue);
  }

  /**
   * A missing {@code event_id} does not matter in itself: those events all count, as they did
   * before the id was declared.
   */
  private boolean dependsOn(Branch branch, int measure, String column) {
    Branch.Term term = branch.terms().get(measure);
    EventTable table = definitions.table(branch.table());
    int index = table.indexOf(column);
    if (term != null && index < 0 && !column.equals(EventTable.EVENT_TIME)) {
      return Join.readBy(branch.expressions(term), table.joins()).stream()
          .anyMatch(
              join ->
                  column.equals(JoinLookups.nameOfAll(join))
                      || join.columns().stream()
                          .anyMatch(cell -> column.equals(JoinLookups.nameOf(join, cell))));
    }
    return term != null
        && (column.equals(EventTable.EVENT_TIME)
            || (index < table.fields().size()
                ? branch.reads(term, table.fields().get(index))
                : branch.mentions(
                    term,
                    table.computed().get(index - table.fields().size()).value().canonical())));
  }
}
