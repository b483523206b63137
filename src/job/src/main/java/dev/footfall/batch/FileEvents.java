package dev.footfall.batch;

import dev.footfall.config.Settings;
import dev.footfall.eval.EventEvaluator;
import dev.footfall.event.DuplicateRule;
import dev.footfall.event.RawRecord;
import dev.footfall.feature.Definitions;
import dev.footfall.pipeline.runtime.BatchCounts;
import dev.footfall.pipeline.runtime.Redactor;
import dev.footfall.pipeline.source.SourceRecord;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.ViewKey;
import dev.footfall.store.meta.Erasures;
import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/**
 * The first stages of {@code backfill} and {@code training-set}: reads files of events in parallel,
 * evaluates each record as the streaming job would, and drops duplicates.
 */
public final class FileEvents {
  /** An event's sort order has the index of its file, followed by this many bits of its number. */
  private static final int ROW_BITS = 40;

  /** Serializes the parts of an accepted event that the job needs. */
  public interface Encoder extends Serializable {
    void write(EventEvaluator.Accepted event, ByteWriter out);
  }

  private FileEvents() {}

  /**
   * Returns a record with the encoder's bytes for each accepted event that is not a duplicate. The
   * ids of erased users are removed from other users' events. The encoder must leave out the erased
   * users' own events.
   */
  public static DataStream<SortRecord> read(
      StreamExecutionEnvironment environment,
      TableInput input,
      Definitions definitions,
      Settings settings,
      Erasures erasures,
      Encoder encoder) {
    RecordSource.Input files = new RecordSource.Input(input.path(), input.table());
    DataStream<SortRecord> events =
        RecordSource.inParallel(environment, files)
            .flatMap(
                new Evaluate(files, input.table(), definitions, settings, erasures, encoder),
                SortRecord.TYPE)
            .name("Read the files");
    DuplicateRule rule = DuplicateRule.of(input.table(), settings);
    return rule.applies()
        ? new DropDuplicates(rule, input.table().name())
            .over(List.of(events), "Drop duplicates", SortRecord.TYPE)
        : events;
  }

  /**
   * Returns the rows themselves, for a job that evaluates the views later. A keyed table's records
   * have the text of their primary key.
   */
  static DataStream<SortRecord> rows(
      StreamExecutionEnvironment environment,
      TableInput input,
      Definitions definitions,
      Settings settings,
      Erasures erasures,
      RowCodec codec) {
    Definitions withoutViews =
        new Definitions(
            definitions.source(),
            definitions.pipeline(),
            definitions.tables(),
            definitions.tableIds(),
            List.of(),
            List.of(),
            definitions.models(),
            definitions.warnings(),
            definitions.functions(),
            definitions.names());
    return read(
        environment,
        input,
        withoutViews,
        settings,
        erasures,
        (event, out) -> codec.write(event.row(), out));
  }

  @SuppressWarnings("NullAway.Init") // Flink calls open first.
  private static final class Evaluate extends RichFlatMapFunction<SourceRecord, SortRecord> {
    private final RecordSource.Input input;
    private final EventTable table;
    private final Definitions definitions;
    private final Settings settings;
    private final Erasures erasures;
    private final Encoder encoder;
    private transient EventEvaluator evaluator;
    private transient BatchCounts counts;
    private transient Redactor redactor;
    private transient ByteWriter bytes;
    private transient boolean prefixTime;
    private transient long order;

    Evaluate(
        RecordSource.Input input,
        EventTable table,
        Definitions definitions,
        Settings settings,
        Erasures erasures,
        Encoder encoder) {
      this.input = input;
      this.table = table;
      this.definitions = definitions;
      this.settings = settings;
      this.erasures = erasures;
      this.encoder = encoder;
    }

    @Override
    public void open(OpenContext context) {

      counts = new BatchCounts(getRuntimeContext(), table.name());
      redactor =
          new Redactor(
              definitions, table, settings, erasures, getRuntimeContext().getUserCodeClassLoader());
      bytes = new ByteWriter();
      prefixTime = DuplicateRule.of(table, settings).applies();
    }

    @Override
    public void flatMap(SourceRecord read, Collector<SortRecord> out) throws IOException {
      SourceRecord.Received received = (SourceRecord.Received) read;
      RawRecord record = received.record();
      int file = received.position().partition();
      if (received.position().offset() == 0) {
        order = (long) file << ROW_BITS;
        evaluator =
            new EventEvaluator(
                definitions,
                input.table(file),
                settings,
                getRuntimeContext().getUserCodeClassLoader());
      }
      EventEvaluator.Outcome verdict = evaluator.evaluate(record, received.arrival());
      if (verdict instanceof EventEvaluator.Rejected rejected) {
        counts.rejected(String.valueOf(record.origin()), rejected.rejection());
      }
      for (EventEvaluator.Accepted event : verdict.events()) {
        counts.accepted();
        counts.leftOut(event, () -> String.valueOf(record.origin()));
        String id = event.row().id();
        bytes.clear();
        if (prefixTime) {
          bytes.writeOrdered(event.row().time());
        }
        encoder.write(redactor.apply(event), bytes);
        String key =
            table.keyed()
                ? event.row().user()
                : id == null ? Long.toString(order) : ViewKey.of(event.row().user(), id);
        out.collect(new SortRecord(key, order++, bytes.toArray()));
      }
    }
  }

  /**
   * Drops duplicates. The records are keyed by user and event id, and sorted by their position in
   * the files. Their bytes start with the event time, which this operator removes.
   */
  @SuppressWarnings("NullAway.Init") // Flink calls open first.
  private static final class DropDuplicates extends SortedPass<SortRecord> {
    private final DuplicateRule rule;
    private final String table;
    private transient BatchCounts counts;
    private transient long @Nullable [] accepted;

    DropDuplicates(DuplicateRule rule, String table) {
      this.table = table;
      this.rule = rule;
    }

    @Override
    public void open() {
      counts = new BatchCounts(getRuntimeContext(), table);
    }

    @Override
    protected void visit(SortRecord record) {
      ByteReader bytes = ByteReader.of(record.bytes());
      long[] times = rule.accept(bytes.readOrdered(), accepted);
      if (times != null) {
        accepted = times;
        emit(new SortRecord(record.key(), record.order(), bytes.readRest()));
      } else {
        counts.duplicateAfterAll();
      }
    }

    @Override
    protected void endOfKey() {
      accepted = null;
    }
  }
}
