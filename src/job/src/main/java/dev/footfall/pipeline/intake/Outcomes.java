package dev.footfall.pipeline.intake;

import dev.footfall.event.Reason;
import dev.footfall.event.Rejection;
import dev.footfall.pipeline.deadletter.DeadLetter;
import dev.footfall.pipeline.runtime.Counts;
import dev.footfall.pipeline.runtime.LeftOutLog;
import dev.footfall.pipeline.runtime.RecentCount;
import dev.footfall.pipeline.runtime.RunReport;
import dev.footfall.schema.EventTable;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.flink.api.common.accumulators.ListAccumulator;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.OperatorStateStore;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.metrics.Gauge;

/**
 * Records what an intake task has done with its records: the counts, the first example of each kind
 * of failure, and the newest event time. The counts and the time are checkpointed.
 */
final class Outcomes {

  private final Counts counts;
  private final Counts.Count read;
  private final LeftOutLog leftOut;
  private final List<Counts.Count> readByTable;
  private final List<Counts.Count> rejectedByTable;
  private final RuntimeContext runtime;
  private final ListState<Long> newest;
  private final Set<String> kindsWithExample = new HashSet<>();
  private final RecentCount recentRejections = new RecentCount();

  Outcomes(List<EventTable> tables, OperatorStateStore store, RuntimeContext runtime)
      throws Exception {
    this.runtime = runtime;
    counts = new Counts(store, runtime);
    read = counts.of(RunReport.READ);
    leftOut = new LeftOutLog(counts, runtime);
    readByTable = counts.byTable(tables, RunReport.READ);
    rejectedByTable = counts.byTable(tables, RunReport.REJECTED_IN_TABLE);
    runtime
        .getMetricGroup()
        .addGroup("footfall")
        .gauge(
            "recent_rejections",
            (Gauge<Long>) () -> recentRejections.total(System.currentTimeMillis()));
    newest = store.getListState(new ListStateDescriptor<>("newest-event", Types.LONG));
  }

  /** Returns the newest event time in the restored state, or -1 if there is none. */
  long restoredNewestTime() throws Exception {
    long time = -1;
    for (long restored : newest.get()) {
      time = Math.max(time, restored);
    }
    return time;
  }

  void countRead(int table) {
    read.increment();
    readByTable.get(table).increment();
  }

  void rejected(DeadLetter deadLetter) {
    Reason reason = deadLetter.rejection().reason();
    counts.of(RunReport.REJECTED + reason.code()).increment();
    rejectedByTable.get(deadLetter.received().table()).increment();
    recentRejections.increment(System.currentTimeMillis());
    noteExample(reason.code(), deadLetter.received()::place, deadLetter.rejection());
  }

  /** Counts an accepted record whose evaluation failed in some view or feature. */
  void leftOut(Supplier<String> location, Rejection cause) {
    leftOut.add(location, cause);
  }

  void snapshot(long newestTime) throws Exception {
    counts.snapshot();
    newest.update(List.of(newestTime));
  }

  private void noteExample(String kind, Supplier<String> location, Rejection cause) {
    if (kindsWithExample.add(kind)) {
      ListAccumulator<String> example = new ListAccumulator<>();
      example.add(location.get() + ": " + cause.detail());
      runtime.addAccumulator(RunReport.EXAMPLE + kind, example);
    }
  }
}
