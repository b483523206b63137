package dev.footfall.batch;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.footfall.FootfallException;
import dev.footfall.config.Settings;
import dev.footfall.eval.EventEvaluator;
import dev.footfall.event.DuplicateRule;
import dev.footfall.event.RawRecord;
import dev.footfall.event.text.EventOptions;
import dev.footfall.feature.Definitions;
import dev.footfall.file.EventFiles;
import dev.footfall.file.InputFile;
import dev.footfall.file.ParquetFile;
import dev.footfall.pipeline.runtime.BatchCounts;
import dev.footfall.pipeline.runtime.Redactor;
import dev.footfall.schema.Column;
import dev.footfall.schema.EventTable;
import dev.footfall.schema.ViewKey;
import dev.footfall.store.Store;
import dev.footfall.store.meta.Erasures;
import dev.footfall.value.ByteReader;
import dev.footfall.value.ByteWriter;
import dev.footfall.value.ValueJson;
import dev.footfall.value.ValueType;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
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
  public static List<String> check(Path input, EventTable table) throws IOException {
    List<InputFile> texts = new ArrayList<>();
    for (InputFile file : InputFile.list(input)) {
      if (ParquetFile.is(file)) {
        requireColumns(file, table);
      } else {
        texts.add(file);
      }
    }
    return texts.isEmpty() ? List.of() : EventFiles.check(input, texts, table);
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
    int files = InputFile.list(input).size();
    DataStream<SortRecord> events =
        environment
            .fromSequence(0, files - 1L)
            .flatMap(
                new Read(
                    input.toAbsolutePath().toString(),
                    files,
                    definitions,
                    settings,
                    erasures,
                    encoder),
                SortRecord.TYPE)
            .name("Read the files");
    DuplicateRule rule = DuplicateRule.of(definitions.events(), settings);
    return rule.applies()
        ? SortRecord.sorted(SortRecord.stamped(events))
            .flatMap(new FirstCopies(rule), SortRecord.TYPE)
            .name("Drop duplicates")
        : events;
  }

  private static void requireColumns(InputFile file, EventTable table) throws IOException {
    List<Column> columns = new ParquetFile(file).columns();
    for (EventTable.Field field : table.fields()) {
      if (source(columns, field).isEmpty()) {
        throw new FootfallException(
            "%s has no column %s; it has %s. Name a column's source with 'fields.<column>'."
                .formatted(
                    file.name(),
                    field.source(),
                    columns.stream().map(Column::name).collect(Collectors.joining(", "))));
      }
    }
  }

  private static Optional<Column> source(List<Column> columns, EventTable.Field field) {
    String path = field.source().toLowerCase(Locale.ROOT) + ".";
    return columns.stream()
        .filter(column -> path.startsWith(column.name().toLowerCase(Locale.ROOT) + "."))
        .findFirst();
  }

  @SuppressWarnings("NullAway.Init") // Flink calls open first.
  private static final class Read extends RichFlatMapFunction<Long, SortRecord> {
    private final String input;
    private final int fileCount;
    private final Definitions definitions;
    private final Settings settings;
    private final Erasures erasures;
    private final Encoder encoder;
    private transient List<InputFile> files;
    private transient BatchCounts counts;
    private transient Redactor redactor;
    private transient ByteWriter bytes;
    private transient long order;
    private transient boolean timed;

    Read(
        String input,
        int fileCount,
        Definitions definitions,
        Settings settings,
        Erasures erasures,
        Encoder encoder) {
      this.input = input;
      this.fileCount = fileCount;
      this.definitions = definitions;
      this.settings = settings;
      this.erasures = erasures;
      this.encoder = encoder;
    }

    @Override
    public void open(OpenContext context) {
      files = Files.exists(Path.of(input)) ? InputFile.list(Path.of(input)) : List.of();
      if (files.size() != fileCount) {
        throw new FootfallException(
            "A TaskManager does not see the same files in "
                + input
                + ". Put them where the cluster has them mounted, and leave them unchanged.");
      }
      counts = new BatchCounts(getRuntimeContext());
      redactor =
          new Redactor(
              definitions, settings, erasures, getRuntimeContext().getUserCodeClassLoader());
      bytes = new ByteWriter();
      timed = DuplicateRule.of(definitions.events(), settings).applies();
    }

    @Override
    public void flatMap(Long index, Collector<SortRecord> out) throws IOException {
      InputFile file = files.get(index.intValue());
      order = index << ROW_BITS;
      if (ParquetFile.is(file)) {
        readParquet(new ParquetFile(file), out);
        return;
      }
      EventEvaluator admission = admission(definitions.events());
      try (EventFiles records = EventFiles.open(file, definitions.events())) {
        records.forEachRemaining(record -> admit(admission, record, out));
      }
    }

    /** Rows go through the decoder as JSON, so that they meet the same rules as any record. */
    private void readParquet(ParquetFile file, Collector<SortRecord> out) throws IOException {
      EventTable table = definitions.events();
      List<Column> columns = file.columns();
      boolean typedTime =
          source(columns, table.fields().get(table.indexOf(EventTable.EVENT_TIME)))
              .filter(
                  time ->
                      time.type().scalar()
                          && !time.type().numeric()
                          && !time.type().equals(ValueType.STRING))
              .isPresent();
      EventEvaluator admission = admission(EventOptions.asJson(table, typedTime));
      file.read(
          row -> {
            String record =
                ValueJson.line(
                    json -> {
                      json.writeStartObject();
                      for (Column column : columns) {
                        Object cell = row.cells().get(column.name());
                        // pandas makes a column of ids floats if one is missing.
                        boolean whole =
                            cell instanceof Double number && number == (double) number.longValue();
                        ValueJson.writeField(
                            json, column.name(), whole ? ValueType.BIGINT : column.type(), cell);
                      }
                      json.writeEndObject();
                    });
            admit(admission, new RawRecord(record.getBytes(UTF_8), row.place(), null), out);
          });
    }

    private EventEvaluator admission(EventTable table) {
      return new EventEvaluator(
          definitions.over(table), settings, getRuntimeContext().getUserCodeClassLoader());
    }

    private void admit(EventEvaluator admission, RawRecord record, Collector<SortRecord> out) {
      EventEvaluator.Verdict verdict = admission.admit(record, System.currentTimeMillis());
      order++;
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
    public void open(OpenContext context) {
      counts = new BatchCounts(getRuntimeContext());
    }

    @Override
    protected void visit(SortRecord item, boolean first, Collector<SortRecord> out) {
      ByteReader bytes = ByteReader.of(item.bytes());
      long[] times = rule.accept(bytes.readOrdered(), first ? null : accepted);
      if (times != null) {
        accepted = times;
        out.collect(new SortRecord(item.key(), item.order(), bytes.readRest()));
      } else {
        counts.duplicateAfterAll();
      }
    }
  }
}
