package dev.footfall.history;

import dev.footfall.FootfallException;
import dev.footfall.config.Settings;
import dev.footfall.event.Event;
import dev.footfall.feature.Definitions;
import dev.footfall.feature.View;
import dev.footfall.pipeline.intake.Admission;
import dev.footfall.pipeline.intake.BatchCounts;
import dev.footfall.pipeline.sink.JobClasses;
import dev.footfall.store.KeyRange;
import dev.footfall.store.Store;
import dev.footfall.store.StoredEvent;
import dev.footfall.store.StoredEvents;
import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import dev.footfall.value.ValueType;
import dev.footfall.window.Contribution;
import java.time.Instant;
import java.util.stream.Stream;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.Collector;

/** Reads {@link TrainingEvents} into items for {@link LabelSweep}. */
record TrainingSources(Definitions definitions, View view, Settings settings) {
  private static final int RANGES_A_TASK = 4;
  private static final long NEVER = Long.MAX_VALUE / 4;

  DataStream<Item> read(StreamExecutionEnvironment environment, TrainingEvents events) {
    int place = definitions.views().indexOf(view);
    if (events instanceof TrainingEvents.InFiles files) {
      int arrival = files.arrival() == null ? -1 : arrivalColumn(files.arrival());
      return FileEvents.read(
              environment,
              files.input(),
              definitions,
              settings,
              (event, out) -> write(event, place, arrival, out))
          .flatMap(TrainingSources::unwrap, Item.TYPE)
          .name("Events");
    }
    int ranges = RANGES_A_TASK * environment.getParallelism();
    return environment
        .fromSequence(0, ranges - 1L)
        .flatMap(
            new ReadStored(
                definitions, settings, place, ranges, ((TrainingEvents.Stored) events).asKnown()),
            Item.TYPE)
        .name("Read the event table");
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

  /** An event that enters no view still takes up its id, so it is written as nothing. */
  private static void write(Admission.Passed event, int view, int arrival, ByteWriter out) {
    Contribution contribution = event.contributions()[view];
    if (contribution != null) {
      long arrived =
          arrival < 0
              ? 0
              : event.row().cells()[arrival] instanceof Instant at ? at.toEpochMilli() : NEVER;
      Item.CODEC.write(LabelSweep.event(contribution, Math.max(contribution.time(), arrived)), out);
    }
  }

  private static void unwrap(Item accepted, Collector<Item> out) {
    if (accepted.bytes().length > 0) {
      out.collect(Item.CODEC.read(ByteReader.of(accepted.bytes())));
    }
  }

  private static final class ReadStored extends RichFlatMapFunction<Long, Item> {
    private final Definitions definitions;
    private final Settings settings;
    private final int view;
    private final int ranges;
    private final boolean asKnown;

    ReadStored(Definitions definitions, Settings settings, int view, int ranges, boolean asKnown) {
      this.definitions = definitions;
      this.settings = settings;
      this.view = view;
      this.ranges = ranges;
      this.asKnown = asKnown;
    }

    @Override
    public void flatMap(Long range, Collector<Item> out) {
      JobClasses.releaseWith(getRuntimeContext());
      BatchCounts counts = new BatchCounts(getRuntimeContext());
      StoredEvents stored = new StoredEvents(definitions.events());
      Admission admission =
          new Admission(definitions, settings, getRuntimeContext().getUserCodeClassLoader());
      try (Store store = Store.open(settings);
          Stream<StoredEvent> rows =
              store.events().scan(KeyRange.evenParts(ranges).get(range.intValue()))) {
        rows.forEach(
            row ->
                stored
                    .translate(row)
                    .ifPresent(event -> admit(admission.admit(event), event, counts, out)));
      }
    }

    private void admit(
        Admission.Verdict verdict, Event event, BatchCounts counts, Collector<Item> out) {
      if (verdict instanceof Admission.Passed passed) {
        counts.accepted();
        Contribution contribution = passed.contributions()[view];
        if (contribution != null) {
          out.collect(
              LabelSweep.event(
                  contribution, asKnown ? Math.max(event.time(), event.arrival()) : event.time()));
        }
      } else {
        counts.rejected(
            "the event at " + event.position(), ((Admission.Refused) verdict).rejection());
      }
    }
  }
}
