package dev.footfall.batch.training;

import dev.footfall.FootfallException;
import dev.footfall.batch.FileEvents;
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
import dev.footfall.pipeline.runtime.BatchCounts;
import dev.footfall.store.Store;
import dev.footfall.store.hbase.KeyRange;
import dev.footfall.store.meta.Erasures;
import dev.footfall.store.meta.History;
import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import dev.footfall.value.ValueType;
import dev.footfall.window.AggregateInput;
import java.time.Instant;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.flink.api.common.accumulators.LongMaximum;
import org.apache.flink.api.common.accumulators.LongMinimum;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.Collector;

/** Reads {@link TrainingEvents} into items for {@link PointInTimeJoin}. */
record TrainingSources(Definitions definitions, View view, Settings settings) {
  /** The accumulator of the time of the files' oldest event. */
  static final String FIRST_EVENT = "footfall.first-event";

  /**
   * With a measure's place, the accumulator of when its window has left behind the stored events
   * that it cannot count.
   */
  static final String COMPLETE_FROM = "footfall.complete-from.";

  private static final long NEVER = Long.MAX_VALUE / 4;

  DataStream<SortRecord> read(StreamExecutionEnvironment environment, TrainingEvents events) {
    int place = definitions.views().indexOf(view);
    if (events instanceof TrainingEvents.InFiles files) {
      int arrival = files.arrival() == null ? -1 : arrivalColumn(files.arrival());
      Erasures erasures = files.erasures();
      return FileEvents.read(
              environment,
              files.input(),
              definitions,
              settings,
              erasures,
              (event, out) -> write(event, place, arrival, erasures, out))
          .flatMap(new Unwrap(), SortRecord.TYPE)
          .name("Events");
    }
    TrainingEvents.Stored stored = (TrainingEvents.Stored) events;
    return TableScan.of(
        environment,
        settings,
        "Read the event table",
        SortRecord.TYPE,
        new ReadStored(definitions, settings, place, stored.history(), stored.asKnown()));
  }

  private int arrivalColumn(String name) {
    int index = definitions.events().indexOf(name);
    if (index < 0
        || definitions.events().columns().get(index).type().kind()
            != ValueType.Kind.TIMESTAMP_LTZ) {
      throw new FootfallException("--arrival must name a TIMESTAMP_LTZ column of the event table.");
    }
    return index;
  }

  /** An event that enters no view still takes up its id, so its time alone is written. */
  private static void write(
      EventEvaluator.Accepted event, int view, int arrival, Erasures erasures, ByteWriter out) {
    out.writeOrdered(event.row().time());
    AggregateInput contribution = event.contributions()[view];
    if (contribution != null && !erasures.covers(event.row().user(), event.row().time())) {
      long arrived =
          arrival < 0
              ? 0
              : event.row().cells()[arrival] instanceof Instant at ? at.toEpochMilli() : NEVER;
      SortRecord.CODEC.write(
          PointInTimeJoin.event(contribution, Math.max(contribution.time(), arrived)), out);
    }
  }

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
      if (bytes.hasMore()) {
        out.collect(SortRecord.CODEC.read(bytes));
      }
    }
  }

  private record ReadStored(
      Definitions definitions, Settings settings, int view, History history, boolean asKnown)
      implements TableScan.RangeReader<SortRecord> {

    @Override
    public void read(Store store, KeyRange range, RuntimeContext task, Collector<SortRecord> out) {
      ClassLoader userCode = task.getUserCodeClassLoader();
      BatchCounts counts = new BatchCounts(task);
      EventEvaluator admission = new EventEvaluator(definitions, settings, userCode);
      MissingHistory missing = new MissingHistory(definitions.events());
      try (Stream<PastEvent> events =
          new EventHistory(store, history, definitions.events(), userCode).scan(range)) {
        events.forEach(
            event -> {
              missing.note(event);
              admit(admission, event, counts, out);
            });
      }
      View chosen = definitions.views().get(view);
      for (int i = 0; i < chosen.measures().size(); i++) {
        if (task.getAccumulator(COMPLETE_FROM + i) == null) {
          task.addAccumulator(COMPLETE_FROM + i, new LongMaximum());
        }
        task.<Long, Long>getAccumulator(COMPLETE_FROM + i)
            .add(missing.completeFrom(chosen, chosen.measures().get(i)));
      }
    }

    private void admit(
        EventEvaluator admission, PastEvent event, BatchCounts counts, Collector<SortRecord> out) {
      EventRow row = event.row();
      if (row == null) {
        counts.rejected(
            "the event at " + event.position(), Objects.requireNonNull(event.rejection()));
      } else if (admission.project(row) instanceof EventEvaluator.Accepted passed) {
        counts.accepted();
        counts.leftOut(passed, () -> "the event at " + event.position());
        AggregateInput contribution = passed.contributions()[view];
        if (contribution != null) {
          out.collect(
              PointInTimeJoin.event(
                  contribution, asKnown ? Math.max(event.time(), event.arrival()) : event.time()));
        }
      }
    }
  }
}
