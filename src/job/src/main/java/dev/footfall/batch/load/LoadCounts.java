package dev.footfall.batch.load;

import dev.footfall.time.Durations;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;
import java.util.function.ToLongFunction;
import org.apache.flink.api.common.accumulators.ListAccumulator;
import org.apache.flink.api.common.accumulators.LongCounter;
import org.apache.flink.api.common.accumulators.LongMaximum;
import org.apache.flink.api.common.accumulators.LongMinimum;
import org.apache.flink.api.common.functions.RuntimeContext;

/**
 * Counts how many events of a backfill were already stored, and records the times of the new ones,
 * in Flink accumulators. {@link LoadOverlap} uses the totals to decide whether the load is safe.
 */
final class LoadCounts {
  private static final String STORED = "footfall.load.already-stored";
  private static final String BY_CONTENT = "footfall.load.same-content";
  private static final String FIRST_STORED = "footfall.load.first-stored";
  private static final String LAST_STORED = "footfall.load.last-stored";
  private static final String ADDED = "footfall.load.added-times";

  private final LongCounter stored;
  private final LongCounter byContent;
  private final LongMinimum firstStored = new LongMinimum();
  private final LongMaximum lastStored = new LongMaximum();
  private final ListAccumulator<Long> added = new ListAccumulator<>();
  private final Map<Long, LongSummaryStatistics> addedByDay = new HashMap<>();

  /**
   * The totals of all tasks.
   *
   * @param byContent how many of the already stored events were matched by content alone, with no
   *     id to confirm the match
   * @param added the times of some of the new events, including the first and last of each day
   */
  record Totals(
      long alreadyStored,
      long byContent,
      long firstStored,
      long lastStored,
      NavigableSet<Long> added) {
    static Totals of(Map<String, Object> accumulators) {
      NavigableSet<Long> times = new TreeSet<>();
      ((List<?>) accumulators.getOrDefault(ADDED, List.of()))
          .forEach(time -> times.add((Long) time));
      ToLongFunction<String> number = name -> (long) accumulators.getOrDefault(name, 0L);
      return new Totals(
          number.applyAsLong(STORED),
          number.applyAsLong(BY_CONTENT),
          number.applyAsLong(FIRST_STORED),
          number.applyAsLong(LAST_STORED),
          times);
    }

    boolean addsBetween(long first, long last) {
      return first <= last && !added.subSet(first, true, last, true).isEmpty();
    }
  }

  LoadCounts(RuntimeContext task) {
    stored = task.getLongCounter(STORED);
    byContent = task.getLongCounter(BY_CONTENT);
    task.addAccumulator(FIRST_STORED, firstStored);
    task.addAccumulator(LAST_STORED, lastStored);
    task.addAccumulator(ADDED, added);
  }

  void alreadyStored(long time, boolean byId) {
    stored.add(1L);
    byContent.add(byId ? 0L : 1L);
    firstStored.add(time);
    lastStored.add(time);
  }

  void added(long time) {
    addedByDay
        .computeIfAbsent(time / Durations.DAY, unused -> new LongSummaryStatistics())
        .accept(time);
  }

  /**
   * Moves the times of the new events into the accumulator. It must be called after the task's last
   * event.
   */
  void flush() {
    addedByDay
        .values()
        .forEach(
            day -> {
              added.add(day.getMin());
              added.add(day.getMax());
            });
    addedByDay.clear();
  }
}
