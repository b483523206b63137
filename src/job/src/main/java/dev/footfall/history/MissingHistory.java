package dev.footfall.history;

import dev.footfall.feature.Measure;
import dev.footfall.feature.View;
import dev.footfall.schema.EventTable;
import java.util.HashMap;
import java.util.Map;

/**
 * Notes, of the events that pass by, the newest that each measure cannot count as it should. For
 * one thread.
 */
public final class MissingHistory {
  private final EventTable table;
  private final Map<String, Long> newestByColumn = new HashMap<>();
  private long newestUnusable = Long.MIN_VALUE;

  public MissingHistory(EventTable table) {
    this.table = table;
  }

  /** This is the per-event path. */
  public void note(PastEvent event) {
    if (event.row() == null) {
      newestUnusable = Math.max(newestUnusable, event.time());
    }
    for (String column : event.lacking()) {
      newestByColumn.merge(column, event.time(), Math::max);
    }
  }

  /** The first instant at which the measure's window has left all such events behind. */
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
   * Every window depends on the time. Events without their id all count, as they did before it was
   * declared.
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
