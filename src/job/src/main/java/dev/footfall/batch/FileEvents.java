package dev.footfall.batch;

import dev.footfall.config.Settings;
import dev.footfall.eval.EventEvaluator;
import dev.footfall.event.DuplicateRule;
import dev.footfall.event.RawRecord;
import dev.footfall.feature.Definitions;
import dev.footfall.file.EventFiles;
import dev.footfall.pipeline.runtime.BatchCounts;
import dev.footfall.pipeline.runtime.Redactor;
import dev.footfall.pipeline.source.SourceRecord;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.ViewKey;
import dev.footfall.store.Store;
import dev.footfall.store.meta.Erasures;
import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.List;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/**
 * The events of files in CSV, JSON Lines or Parquet, as a batch job's source. Tasks share the
 * files.
 */
public final class FileEvents {
  private static final int ROW_BITS = 40;

  /** Turns an accepted event into what the job needs of it. */
  public interface Encoder extends Serializable {
    void write(EventEvaluator.Accepted event, ByteWriter out);
  }

  private FileEvents() {}

  /** Throws if a file is missing or lacks a declared column. Returns warnings. */
  public static List<String> check(Path input, EventTable table) {
    return EventFiles.check(input, table);
  }

  /** For events that will be stored, under the erasures of the settings' namespace. */
  public static DataStream<SortRecord> read(
      StreamExecutionEnvironment environment,
      Path input,
      Definitions definitions,
      Settings settings,
      Encoder encoder) {
    try (Store store = Store.open(settings)) {
      return read(
          environment, input, definitions, settings, store.erasures().read(Erasures.NONE), encoder);
    }
  }

  /**
   * An item for each accepted event, without duplicates. Erased users' ids are taken out of other
   * users' events; their own events are the encoder's to leave out.
   */
  public static DataStream<SortRecord> read(
      StreamExecutionEnvironment environment,
      Path input,
      Definitions definitions,
      Settings settings,
      Erasures erasures,
      Encoder encoder) {
    RecordSource.Input files = new RecordSource.Input(input, definitions.events());
    DataStream<SortRecord> events =
        RecordSource.inParallel(environment, files)
            .flatMap(new Evaluate(files, definitions, settings, erasures, encoder), SortRecord.TYPE)
            .name("Read the files");
    DuplicateRule rule = DuplicateRule.of(definitions.events(), settings);
    return rule.applies()
        ? new FirstCopies(rule).over(List.of(events), "Drop duplicates", SortRecord.TYPE)
        : events;
  }

  @SuppressWarnings("NullAway.Init") // Flink calls open first.
  private static final class Evaluate extends RichFlatMapFunction<SourceRecord, SortRecord> {
    private final RecordSource.Input input;
    private final Definitions definitions;
    private final Settings settings;
    private final Erasures erasures;
    private final Encoder encoder;
    private transient EventEvaluator evaluator;
    private transient BatchCounts counts;
    private transient Redactor redactor;
    private transient ByteWriter bytes;
    private transient boolean timed;

    Evaluate(
        RecordSource.Input input,
        Definitions definitions,
        Settings settings,
        Erasures erasures,
        Encoder encoder) {
      this.input = input;
      this.definitions = definitions;
      this.settings = settings;
      this.erasures = erasures;
      this.encoder = encoder;
    }

    @Override
    public void open(OpenContext context) {

      counts = new BatchCounts(getRuntimeContext());
      redactor =
          new Redactor(
              definitions, settings, erasures, getRuntimeContext().getUserCodeClassLoader());
      bytes = new ByteWriter();
      timed = DuplicateRule.of(definitions.events(), settings).applies();
    }

    @Override
    public void flatMap(SourceRecord read, Collector<SortRecord> out) throws IOException {
      SourceRecord.Received received = (SourceRecord.Received) read;
      RawRecord record = received.record();
      int file = received.position().partition();
      long row = received.position().offset();
      if (row == 0) {
        evaluator =
            new EventEvaluator(
                definitions.over(input.table(file)),
                settings,
                getRuntimeContext().getUserCodeClassLoader());
      }
      long order = ((long) file << ROW_BITS) + row;
      EventEvaluator.Verdict verdict = evaluator.admit(record, received.arrival());
      if (verdict instanceof EventEvaluator.Accepted passed) {
        counts.accepted();
        counts.leftOut(passed, () -> String.valueOf(record.origin()));
        String id = passed.row().id();
        bytes.clear();
        if (timed) {
          bytes.writeOrdered(passed.row().time());
        }
        encoder.write(redactor.apply(passed), bytes);
        out.collect(
            new SortRecord(
                id == null ? Long.toString(order) : ViewKey.of(passed.row().user(), id),
                order,
                bytes.toArray()));
      } else {
        counts.rejected(
            String.valueOf(record.origin()), ((EventEvaluator.Rejected) verdict).rejection());
      }
    }
  }

  /**
   * Takes the items of each user and id in the order of the files. Their bytes start with the
   * event's time.
   */
  @SuppressWarnings("NullAway.Init") // Flink calls open first.
  private static final class FirstCopies extends SortedPass<SortRecord> {
    private final DuplicateRule rule;
    private transient BatchCounts counts;
    private transient long @Nullable [] accepted;

    FirstCopies(DuplicateRule rule) {
      this.rule = rule;
    }

    @Override
    public void open() {
      counts = new BatchCounts(getRuntimeContext());
    }

    @Override
    protected void visit(SortRecord item) {
      ByteReader bytes = ByteReader.of(item.bytes());
      long[] times = rule.accept(bytes.readOrdered(), accepted);
      if (times != null) {
        accepted = times;
        emit(new SortRecord(item.key(), item.order(), bytes.readRest()));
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
