package dev.footfall.history;

import dev.footfall.feature.Branch;
import dev.footfall.feature.Definitions;
import dev.footfall.feature.View;
import dev.footfall.schema.EventTable;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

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

  public MissingHistory(Definitions definitions) {
    this.definitions = definitions;
  }

  /** Takes one event into account. This is on the per-event path. */
  public void observe(PastEvent event) {
    for (String column : event.row() == null ? Set.of(EventTable.EVENT_TIME) : event.lacking()) {
      newest.merge(new Lack(event.table(), column), event.time(), Math::max);
    }
  }

  /**
   * Returns the first as-of time at which the window of the measure at this index contains no event
   * that is unusable for it, or {@link Long#MIN_VALUE} if there was no such event.
   */
  public long completeFrom(View view, int measure) {
    return newest.entrySet().stream()
        .filter(
            lack ->
                view.branchesOf(lack.getKey().table()).stream()
                    .anyMatch(branch -> dependsOn(branch, measure, lack.getKey().column())))
        .mapToLong(lack -> view.measures().get(measure).window().leaves(lack.getValue()))
        .max()
        .orElse(Long.MIN_VALUE);
  }

  /**
   * A missing {@code event_id} does not matter in itself: those events all count, as they did
   * before the id was declared.
   */
  private boolean dependsOn(Branch branch, int measure, String column) {
    Branch.Term term = branch.terms().get(measure);
    EventTable table = definitions.table(branch.table());
    int index = table.indexOf(column);
    return term != null
        && (column.equals(EventTable.EVENT_TIME)
            || (index < table.fields().size()
                ? branch.reads(term, table.fields().get(index))
                : branch.mentions(
                    term,
                    table.computed().get(index - table.fields().size()).value().canonical())));
  }
}
