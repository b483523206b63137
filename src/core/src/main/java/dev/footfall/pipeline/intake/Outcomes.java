package dev.footfall.pipeline.intake;

import dev.footfall.event.Reason;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.apache.flink.api.common.accumulators.ListAccumulator;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.OperatorStateStore;
import org.apache.flink.api.common.typeinfo.Types;

/**
 * What an intake task has seen: its counts, a first example of each rejection, its newest event.
 */
final class Outcomes {
  private final Counts counts;
  private final Counts.Count read;
  private final RuntimeContext runtime;
  private final ListState<Long> newest;
  private final Set<Reason> exemplified = EnumSet.noneOf(Reason.class);

  Outcomes(OperatorStateStore store, RuntimeContext runtime) throws Exception {
    this.runtime = runtime;
    counts = new Counts(store, runtime);
    read = counts.of(RunReport.READ);
    newest = store.getListState(new ListStateDescriptor<>("newest-event", Types.LONG));
  }

  /** The newest event time in the restored state, or -1. */
  long newest() throws Exception {
    long time = -1;
    for (long restored : newest.get()) {
      time = Math.max(time, restored);
    }
    return time;
  }

  void read() {
    read.increment();
  }

  void rejected(DeadLetter letter) {
    Reason reason = letter.rejection().reason();
    counts.of(RunReport.REJECTED + reason.code()).increment();
    if (exemplified.add(reason)) {
      ListAccumulator<String> example = new ListAccumulator<>();
      example.add(letter.place() + ": " + letter.rejection().detail());
      runtime.addAccumulator(RunReport.EXAMPLE + reason.code(), example);
    }
  }

  void snapshot(long newestTime) throws Exception {
    counts.snapshot();
    newest.update(List.of(newestTime));
  }
}
