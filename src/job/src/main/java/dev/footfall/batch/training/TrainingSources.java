package dev.footfall.batch.training;

import dev.footfall.batch.SortRecord;
import dev.footfall.batch.TableScan;
import dev.footfall.config.Settings;
import dev.footfall.eval.EventEvaluator;
import dev.footfall.event.EventRow;
import dev.footfall.feature.Definitions;
import dev.footfall.feature.View;
import dev.footfall.history.EventHistory;
import dev.footfall.history.MissingHistory;
import dev.footfall.history.PastEvent;
import dev.footfall.history.TableHistory;
import dev.footfall.pipeline.runtime.BatchCounts;
import dev.footfall.store.Store;
import dev.footfall.store.hbase.KeyRange;
import dev.footfall.window.AggregateInput;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.flink.api.common.accumulators.LongMaximum;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.Collector;

/**
 * Adds the stages that read {@link TrainingEvents} and turn them into input for {@link
 * PointInTimeJoin}.
 */
record TrainingSources(Definitions definitions, View view, Settings settings) {

  /**
   * The prefix of an accumulator's name, which ends with a measure's index. The accumulator holds
   * the first as-of time at which the measure's window has passed all the stored events that the
   * measure cannot count.
   */
  static final String COMPLETE_FROM = "footfall.complete-from.";

  DataStream<SortRecord> read(StreamExecutionEnvironment environment, TrainingEvents events) {
    int viewIndex = definitions.views().indexOf(view);
    if (events instanceof TrainingEvents.InFiles files) {
      return new FileSources(definitions, view, settings, files).read(environment);
    }
    TrainingEvents.Stored stored = (TrainingEvents.Stored) events;
    return TableScan.of(
        environment,
        settings,
        "Read the event table",
        SortRecord.TYPE,
        new ReadStored(definitions, settings, viewIndex, stored.histories(), stored.asKnown()));
  }

  private record ReadStored(
      Definitions definitions,
      Settings settings,
      int view,
      List<TableHistory> histories,
      boolean asKnown)
      implements TableScan.RangeReader<SortRecord> {

    @Override
    public void read(Store store, KeyRange range, RuntimeContext task, Collector<SortRecord> out) {
      ClassLoader userCode = task.getUserCodeClassLoader();
      Map<String, BatchCounts> counts = new HashMap<>();
      Function<String, BatchCounts> newCounts = table -> new BatchCounts(task, table);
      Function<String, EventEvaluator> evaluators =
          EventEvaluator.byTable(definitions, settings, userCode);
      MissingHistory missing = new MissingHistory(definitions);
      VisibleRows rows = new VisibleRows();
      try (Stream<PastEvent> events = new EventHistory(store, histories, userCode).scan(range)) {
        events.forEach(
            event -> {
              missing.observe(event);
              List<AggregateInput> inputs =
                  inputs(
                      evaluators.apply(event.table()),
                      event,
                      counts.computeIfAbsent(event.table(), newCounts));
              emit(event, inputs, rows, out);
            });
      }
      View chosen = definitions.views().get(view);
      for (int i = 0; i < chosen.measures().size(); i++) {
        if (task.getAccumulator(COMPLETE_FROM + i) == null) {
          task.addAccumulator(COMPLETE_FROM + i, new LongMaximum());
        }
        task.<Long, Long>getAccumulator(COMPLETE_FROM + i).add(missing.completeFrom(chosen, i));
      }
    }

    private List<AggregateInput> inputs(
        EventEvaluator evaluator, PastEvent event, BatchCounts counts) {
      EventRow row = event.row();
      if (row == null) {
        counts.rejected(
            "the event at " + event.position(), Objects.requireNonNull(event.rejection()));
        return List.of();
      }
      EventEvaluator.Accepted accepted = evaluator.project(row);
      counts.accepted();
      counts.leftOut(accepted, () -> "the event at " + event.position());
      return accepted.inputsOf(view);
    }

    private void emit(
        PastEvent event, List<AggregateInput> inputs, VisibleRows rows, Collector<SortRecord> out) {
      long knownAt = asKnown ? Math.max(event.time(), event.arrival()) : event.time();
      if (event.stored().event().version() == null) {
        inputs.forEach(input -> out.collect(PointInTimeJoin.event(input, knownAt)));
        return;
      }
      if (event.until() == Long.MAX_VALUE) {
        rows.startKey();
      }
      rows.add(inputs, knownAt, out::collect);
    }
  }
}
