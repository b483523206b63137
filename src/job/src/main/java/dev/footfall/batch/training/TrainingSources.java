package dev.footfall.batch.training;

import dev.footfall.batch.SortRecord;
import dev.footfall.batch.TableScan;
import dev.footfall.config.Settings;
import dev.footfall.eval.EventEvaluator;
import dev.footfall.event.EventRow;
import dev.footfall.feature.Definitions;
import dev.footfall.history.EventHistory;
import dev.footfall.history.MissingHistory;
import dev.footfall.history.PastEvent;
import dev.footfall.history.TableHistory;
import dev.footfall.pipeline.runtime.BatchCounts;
import dev.footfall.store.Store;
import dev.footfall.store.hbase.KeyRange;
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
import org.jspecify.annotations.Nullable;

/**
 * Adds the stages that read {@link TrainingEvents} once, and turn them into the records from which
 * {@link PointInTimeJoin} answers questions about any of the inputs.
 */
record TrainingSources(LookupInputs inputs, Settings settings) {
  private static final String COMPLETE_FROM = "footfall.complete-from.";

  /** Returns the records of the inputs, of which there must be at least one. */
  DataStream<SortRecord> read(StreamExecutionEnvironment environment, TrainingEvents events) {
    if (events instanceof TrainingEvents.InFiles files) {
      return new FileSources(inputs, settings, files).read(environment);
    }
    TrainingEvents.Stored stored = (TrainingEvents.Stored) events;
    return TableScan.of(
        environment,
        settings,
        "Read the event table",
        SortRecord.TYPE,
        new ReadStored(inputs, settings, stored.histories(), stored.asKnown()));
  }

  /**
   * Returns the first as-of time at which a column no longer depends on any of the stored events
   * that the job has found it unable to use.
   */
  static long completeFrom(Map<String, Object> accumulators, InputColumn column) {
    return (long) accumulators.getOrDefault(COMPLETE_FROM + column.id(), Long.MIN_VALUE);
  }

  private record ReadStored(
      LookupInputs inputs, Settings settings, List<TableHistory> histories, boolean asKnown)
      implements TableScan.RangeReader<SortRecord> {

    /** What reads the events of one table. */
    private record TableReader(
        EventEvaluator evaluator, BatchCounts counts, InputRecords records) {}

    @Override
    public void read(Store store, KeyRange range, RuntimeContext task, Collector<SortRecord> out) {
      ClassLoader userCode = task.getUserCodeClassLoader();
      Definitions definitions = inputs.definitions();
      Map<String, TableReader> tables = new HashMap<>();
      Function<String, TableReader> open =
          name ->
              new TableReader(
                  new EventEvaluator(definitions, definitions.table(name), settings, userCode),
                  new BatchCounts(task, name),
                  new InputRecords(inputs, definitions.table(name)));
      MissingHistory missing = new MissingHistory(definitions);
      try (Stream<PastEvent> events = new EventHistory(store, histories, userCode).scan(range)) {
        events.forEach(
            event -> {
              missing.observe(event);
              emit(event, tables.computeIfAbsent(event.table(), open), out);
            });
      }
      for (InputColumn column : InputColumn.all(inputs)) {
        String name = COMPLETE_FROM + column.id();
        if (task.getAccumulator(name) == null) {
          task.addAccumulator(name, new LongMaximum());
        }
        task.<Long, Long>getAccumulator(name).add(column.completeFrom(missing));
      }
    }

    private void emit(PastEvent event, TableReader table, Collector<SortRecord> out) {
      EventEvaluator.Accepted accepted = evaluate(event, table);
      long knownAt = asKnown ? Math.max(event.time(), event.arrival()) : event.time();
      if (event.stored().event().version() != null) {
        if (event.until() == Long.MAX_VALUE) {
          table.records().startKey();
        }
        table.records().version(event.stored().event().user(), accepted, knownAt, out::collect);
      } else if (accepted != null) {
        table.records().event(accepted, knownAt, out::collect);
      }
    }

    private static EventEvaluator.@Nullable Accepted evaluate(PastEvent event, TableReader table) {
      EventRow row = event.row();
      BatchCounts counts = table.counts();
      if (row == null) {
        counts.rejected(
            "the event at " + event.position(), Objects.requireNonNull(event.rejection()));
        return null;
      }
      EventEvaluator.Accepted accepted = table.evaluator().project(row);
      counts.accepted();
      counts.leftOut(accepted, () -> "the event at " + event.position());
      return accepted;
    }
  }
}
