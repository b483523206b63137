package dev.footfall.batch.training;

import dev.footfall.FootfallException;
import dev.footfall.batch.FileEvents;
import dev.footfall.batch.SortRecord;
import dev.footfall.batch.TableInput;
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
import dev.footfall.schema.EventTable;
import dev.footfall.store.Store;
import dev.footfall.store.hbase.KeyRange;
import dev.footfall.store.meta.Erasures;
import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import dev.footfall.value.ValueType;
import dev.footfall.window.AggregateInput;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.flink.api.common.accumulators.LongMaximum;
import org.apache.flink.api.common.accumulators.LongMinimum;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.Collector;

/**
 * Adds the stages that read {@link TrainingEvents} and turn them into input for {@link
 * PointInTimeJoin}.
 */
record TrainingSources(Definitions definitions, View view, Settings settings) {
  /** The name of the accumulator that holds the time of the oldest event in the files. */
  static final String FIRST_EVENT = "footfall.first-event";

  /**
   * The prefix of an accumulator's name, which ends with a measure's index. The accumulator holds
   * the first as-of time at which the measure's window has passed all the stored events that the
   * measure cannot count.
   */
  static final String COMPLETE_FROM = "footfall.complete-from.";

  private static final long NEVER = Long.MAX_VALUE / 4;

  DataStream<SortRecord> read(StreamExecutionEnvironment environment, TrainingEvents events) {
    int viewIndex = definitions.views().indexOf(view);
    if (events instanceof TrainingEvents.InFiles files) {
      return files.inputs().stream()
          .map(input -> read(environment, files, input, viewIndex))
          .reduce(DataStream::union)
          .orElseThrow();
    }
    TrainingEvents.Stored stored = (TrainingEvents.Stored) events;
    return TableScan.of(
        environment,
        settings,
        "Read the event table",
        SortRecord.TYPE,
        new ReadStored(definitions, settings, viewIndex, stored.histories(), stored.asKnown()));
  }

  private DataStream<SortRecord> read(
      StreamExecutionEnvironment environment,
      TrainingEvents.InFiles files,
      TableInput input,
      int viewIndex) {
    int arrival = files.arrival() == null ? -1 : arrivalColumn(input.table(), files.arrival());
    Erasures erasures = files.erasures();
    return FileEvents.read(
            environment,
            input,
            definitions,
            settings,
            erasures,
            (event, out) -> write(event, viewIndex, arrival, erasures, out))
        .flatMap(new Unwrap(), SortRecord.TYPE)
        .name("Events");
  }

  private static int arrivalColumn(EventTable table, String name) {
    int index = table.indexOf(name);
    if (index < 0 || table.columns().get(index).type().kind() != ValueType.Kind.TIMESTAMP_LTZ) {
      throw new FootfallException(
          "--arrival must name a TIMESTAMP_LTZ column of the event table " + table.name() + ".");
    }
    return index;
  }

  /**
   * Serializes an event from a file. Only the time is written for an event that does not enter the
   * view or whose user is erased, because the event still makes later events with its id
   * duplicates.
   */
  private static void write(
      EventEvaluator.Accepted event, int view, int arrival, Erasures erasures, ByteWriter out) {
    out.writeOrdered(event.row().time());
    if (!erasures.covers(event.row().user(), event.row().time())) {
      long arrived =
          arrival < 0
              ? 0
              : event.row().cells()[arrival] instanceof Instant at ? at.toEpochMilli() : NEVER;
      for (AggregateInput input : event.inputsOf(view)) {
        SortRecord.CODEC.write(PointInTimeJoin.event(input, Math.max(input.time(), arrived)), out);
      }
    }
  }

  /** Decodes what {@link #write} wrote, once duplicates are dropped, and tracks the oldest time. */
  @SuppressWarnings("NullAway.Init") // Flink calls open first.
  private static final class Unwrap extends RichFlatMapFunction<SortRecord, SortRecord> {
    private transient LongMinimum first;

    @Override
    public void open(OpenContext context) {
      first = new LongMinimum();
      getRuntimeContext().addAccumulator(FIRST_EVENT, first);
    }

    @Override
    public void flatMap(SortRecord accepted, Collector<SortRecord> out) {
      ByteReader bytes = ByteReader.of(accepted.bytes());
      first.add(bytes.readOrdered());
      while (bytes.hasMore()) {
        out.collect(SortRecord.CODEC.read(bytes));
      }
    }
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
      try (Stream<PastEvent> events = new EventHistory(store, histories, userCode).scan(range)) {
        events.forEach(
            event -> {
              missing.observe(event);
              evaluate(
                  evaluators.apply(event.table()),
                  event,
                  counts.computeIfAbsent(event.table(), newCounts),
                  out);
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

    private void evaluate(
        EventEvaluator evaluator, PastEvent event, BatchCounts counts, Collector<SortRecord> out) {
      EventRow row = event.row();
      if (row == null) {
        counts.rejected(
            "the event at " + event.position(), Objects.requireNonNull(event.rejection()));
      } else {
        EventEvaluator.Accepted accepted = evaluator.project(row);
        counts.accepted();
        counts.leftOut(accepted, () -> "the event at " + event.position());
        for (AggregateInput input : accepted.inputsOf(view)) {
          out.collect(
              PointInTimeJoin.event(
                  input, asKnown ? Math.max(event.time(), event.arrival()) : event.time()));
        }
      }
    }
  }
}
