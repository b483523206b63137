package dev.footfall.history;

import dev.footfall.feature.Measure;
import dev.footfall.feature.View;
import dev.footfall.schema.EventTable;
import java.util.HashMap;
import java.util.Map;

/**
 * Works out from when each measure is complete, given that some stored events are unusable or lack
 * a column under the current event table. The caller passes in every event that it reads, and this
 * class remembers the time of the newest such event. It is not thread-safe.
 */
public final class MissingHistory {
  private final EventTable table;
  private final Map<String, Long> newestByColumn = new HashMap<>();
  private long newestUnusable = Long.MIN_VALUE;

  public MissingHistory(EventTable table) {
    this.table = table;
  }

  /** Takes one event into account. This is on the per-event path. */
  public void observe(PastEvent event) {
    if (event.row() == null) {
      newestUnusable = Math.max(newestUnusable, event.time());
    }
    for (String column : event.lacking()) {
      newestByColumn.merge(column, event.time(), Math::max);
    }
  }

  /**
   * Returns the first as-of time at which the measure's window contains no event that is unusable
   * for it, or {@link Long#MIN_VALUE} if there was no such event.
   */
  public long completeFrom(View view, Measure measure) {
    long newest = newestUnusable;
    for (Map.Entry<String, Long> column : newestByColumn.entrySet()) {
      if (dependsOn(view, measure, column.getKey())) {
        newest = Math.max(newest, column.getValue());
      }
    }
    return newest == Long.MIN_VALUE ? newest : measure.window().leaves(newest);
  }

  /**
   * Whether the measure is affected when an event lacks this column. Every measure depends on
   * {@code event_time}. A missing {@code event_id} does not matter in itself: those events all
   * count, as they did before the id was declared.
   */
  private boolean dependsOn(View view, Measure measure, String column) {
    int index = table.indexOf(column);
    return column.equals(EventTable.EVENT_TIME)
        || (index < table.fields().size()
            ? view.reads(measure, table.fields().get(index))
            : view.mentions(
                measure, table.computed().get(index - table.fields().size()).value().canonical()));
  }
}
