package dev.footfall.pipeline.runtime;

import dev.footfall.schema.EventTable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.api.common.accumulators.LongCounter;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.OperatorStateStore;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;

/**
 * Counts an operator's records by outcome. The totals are exposed as accumulators and are
 * checkpointed, so a replay counts nothing twice. The metrics count only what the current attempt
 * has seen.
 */
public final class Counts {
  /** The count of one outcome. */
  public static final class Count {
    private final LongCounter total = new LongCounter();
    private final Counter metric;

    private Count(Counter metric) {
      this.metric = metric;
    }

    public void increment() {
      total.add(1L);
      metric.inc();
    }
  }

  private final RuntimeContext runtime;
  private final ListState<Tuple2<String, Long>> state;
  private final Map<String, Count> counts = new TreeMap<>();

  public Counts(OperatorStateStore store, RuntimeContext runtime) throws Exception {
    this.runtime = runtime;
    state =
        store.getListState(
            new ListStateDescriptor<>("counts", Types.TUPLE(Types.STRING, Types.LONG)));
    for (Tuple2<String, Long> restored : state.get()) {
      of(restored.f0).total.add(restored.f1);
    }
  }

  public Count of(String outcome) {
    return counts.computeIfAbsent(outcome, this::register);
  }

  /** Returns a count of an outcome for each of the tables. */
  public List<Count> byTable(List<EventTable> tables, String outcome) {
    return tables.stream().map(table -> of(RunReport.inTable(table.name(), outcome))).toList();
  }

  public void snapshot() throws Exception {
    List<Tuple2<String, Long>> totals = new ArrayList<>();
    counts.forEach((outcome, count) -> totals.add(Tuple2.of(outcome, count.total.getLocalValue())));
    state.update(totals);
  }

  private Count register(String outcome) {
    MetricGroup ours = runtime.getMetricGroup().addGroup("footfall");
    // A left-out record also has another outcome. It gets a separate metric so that the outcome
    // metrics add up to the records read.
    List<String> ofTable = RunReport.splitByTable(outcome);
    Count count =
        new Count(
            !ofTable.isEmpty()
                ? ours.addGroup("table", ofTable.get(1))
                    .addGroup("outcome", ofTable.get(0))
                    .counter("records")
                : outcome.equals(RunReport.LEFT_OUT)
                    ? ours.counter("left_out_records")
                    : ours.addGroup("outcome", outcome).counter("records"));
    runtime.addAccumulator(RunReport.COUNT + outcome, count.total);
    return count;
  }
}
