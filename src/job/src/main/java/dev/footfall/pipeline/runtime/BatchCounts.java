package dev.footfall.pipeline.runtime;

import dev.footfall.eval.EventEvaluator;
import dev.footfall.event.Rejection;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.flink.api.common.accumulators.Accumulator;
import org.apache.flink.api.common.accumulators.ListAccumulator;
import org.apache.flink.api.common.accumulators.LongCounter;
import org.apache.flink.api.common.functions.RuntimeContext;

/**
 * Counts a batch task's records of one event table into the accumulators that {@link RunReport}
 * reads.
 */
public final class BatchCounts {
  /** The maximum number of rejected records that each task lists. */
  public static final int MOST_NAMED = 1_000;

  private static final String NAMED = "footfall.rejected-rows";

  private final RuntimeContext task;
  private final Count read;
  private final Count accepted;
  private final Count duplicate;
  private final LongCounter rejectedInTable;

  private record Count(LongCounter total, LongCounter inTable) {
    void add(long records) {
      total.add(records);
      inTable.add(records);
    }
  }

  public BatchCounts(RuntimeContext task, String table) {
    this.task = task;
    read = count(task, table, RunReport.READ);
    accepted = count(task, table, RunReport.ACCEPTED);
    duplicate = count(task, table, RunReport.DUPLICATE);
    rejectedInTable =
        task.getLongCounter(
            RunReport.COUNT + RunReport.inTable(table, RunReport.REJECTED_IN_TABLE));
  }

  private static Count count(RuntimeContext task, String table, String outcome) {
    return new Count(
        task.getLongCounter(RunReport.COUNT + outcome),
        task.getLongCounter(RunReport.COUNT + RunReport.inTable(table, outcome)));
  }

  /** Returns the rejected records that a job has listed, each as its location and the cause. */
  public static List<String> named(Map<String, Object> accumulators) {
    return accumulators.get(NAMED) instanceof List<?> rows
        ? rows.stream().map(String::valueOf).toList()
        : List.of();
  }

  public void accepted() {
    read.add(1L);
    accepted.add(1L);
  }

  /** Counts an accepted record as left out if its evaluation failed in some view or feature. */
  public void leftOut(EventEvaluator.Accepted event, Supplier<String> location) {
    Rejection cause = event.leftOut();
    if (cause != null) {
      task.getLongCounter(RunReport.COUNT + RunReport.LEFT_OUT).add(1L);
      note(RunReport.EXAMPLE + RunReport.LEFT_OUT, 1, location.get() + ": " + cause.detail());
    }
  }

  /** Changes the outcome of a record that has been counted as accepted to duplicate. */
  public void duplicateAfterAll() {
    accepted.add(-1L);
    duplicate.add(1L);
  }

  /** Changes the outcome of a record that has been counted as accepted to rejected. */
  public void rejectedAfterAll(String location, Rejection rejection) {
    accepted.add(-1L);
    read.add(-1L);
    rejected(location, rejection);
  }

  public void rejected(String location, Rejection rejection) {
    read.add(1L);
    rejectedInTable.add(1L);
    String reason = rejection.reason().code();
    task.getLongCounter(RunReport.COUNT + RunReport.REJECTED + reason).add(1L);
    note(RunReport.EXAMPLE + reason, 1, location + ": " + rejection.detail());
    note(NAMED, MOST_NAMED, location + ": " + rejection.detail());
  }

  private void note(String name, int limit, String text) {
    if (task.getAccumulator(name) == null) {
      task.addAccumulator(name, new ListAccumulator<String>());
    }
    Accumulator<String, ArrayList<String>> texts = task.getAccumulator(name);
    if (texts.getLocalValue().size() < limit) {
      texts.add(text);
    }
  }
}
